import type { StoredArm, StoredRun } from "./format.ts";

/**
 * Where the suite names no model, an arm learns it from its trials. One that had none, as when every task replayed
 * unchanged, still has the model of the run before it. Runs are given oldest first.
 */
export function withKnownModels(runs: readonly StoredRun[]): StoredRun[] {
  const models = new Map<string, string | null>();
  const filled = (arm: StoredArm): StoredArm => {
    const isKnown = arm.model !== null || arm.tasks.some(({ planned }) => planned.trials > 0);
    if (isKnown) models.set(arm.treatment, arm.model);
    return { ...arm, model: models.get(arm.treatment) ?? null };
  };
  return runs.map((run) =>
    run.late ? run : { ...run, arm: filled(run.arm), control: run.control && filled(run.control) },
  );
}
