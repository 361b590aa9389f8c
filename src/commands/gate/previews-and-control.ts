import type { Reason } from "../../decide/model.ts";
import { InputError } from "../../lib/input/errors.ts";
import type { TaskInfo } from "../../results/model.ts";
import { runFixed } from "../../scheduler/run-fixed.ts";
import type { OpenRun } from "../shared/open-run.ts";
import { type PreparedArms, refuseBroken, prepareOrReuse, prepareArms } from "../shared/prepare-arms.ts";
import type { RunContext } from "../shared/run-context.ts";
import type { GateSetup } from "./setup.ts";

// These trials are only shown. They run after the verdict's own, so not in a shard, and their trouble is a remark.

/** Runs the tasks that the change adds or edits, once each, in their new form. */
export async function runPreviews(
  context: RunContext,
  run: OpenRun,
  setup: GateSetup,
  built?: PreparedArms,
): Promise<Reason[]> {
  const { headArm, preview } = setup;
  const compared = new Set(setup.inNewLibrary);
  const tasks = run.header.previews.filter(({ id }) => !compared.has(id));
  if (!preview || tasks.length === 0) return [];
  const prepare = (): Promise<PreparedArms> => prepareOrReuse(context, preview, headArm, built);
  return runOnce(run, "preview", "The new and edited tasks", tasks, prepare);
}

/** Runs the control once on each task for which `record` has stored none. */
export async function runControl(context: RunContext, run: OpenRun, { suite, control }: GateSetup): Promise<Reason[]> {
  const tasks = run.header.tasks.filter(({ storedControl }) => !storedControl);
  if (!control || tasks.length === 0) return [];
  return runOnce(run, "control", "The control", tasks, () => prepareArms(context, suite, [control]));
}

async function runOnce(
  run: OpenRun,
  arm: string,
  what: string,
  tasks: TaskInfo[],
  prepare: () => Promise<PreparedArms>,
): Promise<Reason[]> {
  if (run.header.shard) return [];
  try {
    const prepared = await prepare();
    refuseBroken(prepared);
    await runFixed({
      ...run.on(prepared),
      tasks,
      arms: [arm],
      trials: 1,
      phase: arm,
      budget: run.budget(),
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
