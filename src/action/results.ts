// Trials that another tool ran in an earlier step. The `suite` input is then only their name in the store.
import { context } from "@actions/github";
import { compareCommand } from "../commands/compare.ts";
import { importResultsCommand } from "../commands/import-results.ts";
import type { Run } from "../results/model.ts";
import { acceptedSinceLastRecord } from "./accepted.ts";
import type { BaseBranches } from "./gate-change.ts";
import type { ActionStep } from "./step.ts";
import { storedName } from "./variant.ts";

export function compareResults(step: ActionStep, file: string, choice: BaseBranches): Promise<Run> {
  const { suite: name, baseline, candidate, score, passAt } = step.inputs;
  const stored = { dir: step.dirs.store, ...choice };
  return compareCommand(
    { files: [file], stored, name, baseline, candidate, score, passAt, out: step.dirs.out },
    step.context,
  );
}

export async function recordResults(step: ActionStep, file: string, branch: string): Promise<Run> {
  const { suite: name, candidate: system, score, passAt } = step.inputs;
  const { store, out } = step.dirs;
  const accepted = await acceptedSinceLastRecord(step, branch, () => Promise.resolve(name));
  const where = { store, branch: storedName(branch, step.identity.job), ref: context.sha, out };
  return importResultsCommand({ file, name, system, score, passAt, ...where, ...accepted }, step.context);
}
