import type { Recording } from "../../gateway/replay/recording.ts";
import type { TaskReplay } from "../../results/replay.ts";
import type { Task } from "../../suite/model.ts";
import type { PreparedArm } from "../../trial/model.ts";
import { replayTrial } from "../../trial/replay-trial.ts";
import type { Replayer } from "./replayer.ts";

/** No client's timeout is shorter. */
const SLOW_MS = 1000;

/**
 * A replay answers at once, so it cannot show that a change made a team's own agent time out on a slow reply. So the
 * recording with the slowest reply is replayed once more, at its original speed. If it fails then, no task is cleared.
 */
export async function withSlowestReply(
  replayer: Replayer,
  arm: PreparedArm,
  tasks: Task[],
  found: Map<string, TaskReplay>,
): Promise<Map<string, TaskReplay>> {
  if ("model" in arm.treatment.agent) return found;
  let slowest: { ms: number; task: Task; recording: Recording; varying: string[] } | undefined;
  for (const task of tasks.filter(({ id }) => found.get(id)?.result === "cleared")) {
    const base = await replayer.cache.read("base", task);
    const set = found.get(task.id)!.earlierPush ? await replayer.cache.read("change", task) : base;
    if (typeof set === "string") continue;
    const varying = [...set.varying, ...(typeof base === "string" ? [] : base.varying)];
    for (const recording of set.recordings) {
      const ms = recording.exchanges.reduce((most, { from, to, reply }) => Math.max(most, reply ? to - from : 0), 0);
      if (ms > (slowest?.ms ?? SLOW_MS)) slowest = { ms, task, recording, varying };
    }
  }
  if (!slowest) return found;
  const { task, recording, varying } = slowest;
  const paced = await replayTrial(arm, task, { ...recording, paced: true }, { varying: new Set(varying) });
  if (paced.is === "held") return found;
  const cause = `\`${task.id}\` does not replay when the model takes as long as it did`;
  const uncleared = ({ replays }: TaskReplay): TaskReplay => ({ result: "other", cause, replays });
  return new Map([...found].map(([id, replay]) => [id, replay.result === "cleared" ? uncleared(replay) : replay]));
}
