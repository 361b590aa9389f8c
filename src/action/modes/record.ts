import { context } from "@actions/github";
import { recordCommand } from "../../commands/record.ts";
import { withRunContext } from "../../commands/shared/run-context.ts";
import type { Run } from "../../results/model.ts";
import { pullStore, pushStore } from "../../store/branch.ts";
import { acceptedSinceLastRecord } from "../accepted.ts";
import { conclude } from "../conclude.ts";
import { trackDrift } from "../drift.ts";
import type { BranchTrigger } from "../event.ts";
import { outcomeOf } from "../outcome.ts";
import { resuming } from "../resume.ts";
import type { ActionStep } from "../step.ts";
import { storedName } from "../variant.ts";

/** Brings a branch's stored baseline up to date. */
export async function record(step: ActionStep, { branch }: BranchTrigger): Promise<number> {
  const store = { ...step.remotes.store, dir: step.dirs.store, signal: step.context.signal };
  const outcome = await outcomeOf(step, async () => {
    await pullStore({ ...store, branch: storedName(branch, step.identity.job), depth: "record" });
    const { results } = step.inputs;
    const run = results
      ? await (await import("../results.ts")).recordResults(step, results, branch)
      : await recordSuite(step, branch);
    await pushStore(store);
    return run;
  });
  const conclusion = await conclude(step, outcome);
  if (context.eventName !== "push") await trackDrift(step, branch, conclusion);
  return conclusion.exitCode;
}

function recordSuite(step: ActionStep, branch: string): Promise<Run> {
  const ref = context.sha;
  const keepAgentVersion = context.eventName === "push";
  const live = context.eventName !== "push";
  return resuming(step, async (options) => {
    const name = (): Promise<string> =>
      withRunContext(options, step.context, async (context) => (await context.versionAt(ref)).suite.name);
    const accepted = await acceptedSinceLastRecord(step, branch, name);
    return recordCommand(
      { ...options, ...accepted, branch: storedName(branch, step.identity.job), ref, keepAgentVersion, live },
      step.context,
    );
  });
}
