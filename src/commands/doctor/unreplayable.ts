import type { RecordingCache } from "../../gateway/replay/cache.ts";
import { oneLine } from "../../lib/text/escape.ts";
import type { Task } from "../../suite/model.ts";
import type { DoctorFinding } from "./model.ts";

/** Tasks whose recordings did not replay on the very code that made them, with the text that varies. */
export async function unreplayable(tasks: readonly Task[], cache: RecordingCache): Promise<DoctorFinding[]> {
  const findings: DoctorFinding[] = [];
  for (const task of tasks) {
    const set = await cache.read("base", task);
    const recording = typeof set === "string" ? undefined : set.recordings.find((each) => each.varies ?? each.tooLarge);
    if (!recording) continue;
    const { difference, cause = "a trial was too large to record" } = recording.varies ?? {};
    const quoted = (text: string): string => (text ? `\`${oneLine(text.replaceAll("`", "'"), 120)}\`` : "nothing");
    const why = difference
      ? `after step ${difference.step}, ${quoted(difference.before)} became ${quoted(difference.after)}`
      : oneLine(cause, 200);
    const text = `\`${task.id}\` differs between two runs of the same code${task.holdout ? "" : `: ${why}`}.`;
    findings.push({ kind: "unreplayable", task: task.id, text });
  }
  return findings;
}
