import type { Reason } from "../../decide/model.ts";
import { InputError } from "../../lib/input/errors.ts";
import type { TaskInfo } from "../../results/model.ts";
import { runFixed } from "../../scheduler/run-fixed.ts";
import type { Running } from "../shared/open-run.ts";
import type { Session } from "../shared/session.ts";
import { type Stage, refuseBroken, restage, stageArms } from "../shared/stage.ts";
import type { Contest } from "./contest.ts";

// These trials are only shown. They run after the verdict's own, so not in a shard, and their trouble is a remark.

/** Runs the tasks that the change adds or edits, once each, in their new form. */
export async function runPreviews(
  session: Session,
  running: Running,
  contest: Contest,
  built?: Stage,
): Promise<Reason[]> {
  const { headArm, preview } = contest;
  if (!preview) return [];
  const prepare = (): Promise<Stage> => restage(session, preview, headArm, built);
  return runOnce(running, "preview", "The new and edited tasks", running.header.previews, prepare);
}

/** Runs the control once on each task for which `record` has stored none. */
export async function runControl(session: Session, running: Running, { suite, control }: Contest): Promise<Reason[]> {
  const tasks = running.header.tasks.filter(({ storedControl }) => !storedControl);
  if (!control || tasks.length === 0) return [];
  return runOnce(running, "control", "The control", tasks, () => stageArms(session, suite, [control]));
}

async function runOnce(
  running: Running,
  arm: string,
  what: string,
  tasks: TaskInfo[],
  prepare: () => Promise<Stage>,
): Promise<Reason[]> {
  if (running.header.shard) return [];
  try {
    const stage = await prepare();
    refuseBroken(stage);
    await runFixed({
      ...running.on(stage),
      tasks,
      arms: [arm],
      trials: 1,
      phase: arm,
      budget: running.budget(),
    });
    return [];
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    const [cause, ...output] = error.message.split("\n");
    return [
      { kind: arm, verdict: "pass", text: `${what} did not run: ${cause}`, output: output.join("\n") || undefined },
    ];
  }
}
