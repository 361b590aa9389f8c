import { context } from "@actions/github";
import { InputError } from "../../lib/input/errors.ts";
import { skip } from "../conclude.ts";
import type { ActionStep } from "../step.ts";
import { gate } from "./gate.ts";
import { record } from "./record.ts";
import { screenShard } from "./shard.ts";

/** Does what the event and the `mode` input call for, and gives the exit code. */
export async function runMode(step: ActionStep): Promise<number> {
  const { trigger, inputs } = step;
  const { mode, shard } = inputs;
  if (mode === "history") return (await import("./history.ts")).drawHistory(step);
  if (trigger.kind === "idle") return skip(trigger.why);
  if (trigger.kind === "finished-run") {
    if (mode === "auto" || mode === "comment") return (await import("./comment.ts")).relayComment(step, trigger);
    throw new InputError(
      "On workflow_run benchgate only posts the comment: the job has secrets, so it does not run the pull request's code.",
    );
  }
  if (mode === "comment") throw new InputError(`The mode "comment" is for workflow_run, not ${context.eventName}.`);
  if (trigger.kind === "branch" && mode !== "gate") {
    return shard ? skip("Recording is not sharded: the merge job records the baseline.") : record(step, trigger);
  }
  if (mode === "record") throw new InputError('A pull request never writes the store. Leave out "mode: record".');
  return shard ? screenShard(step, trigger, shard) : gate(step, trigger);
}
