import { outcomesOf } from "../../../decide/attempts.ts";
import { FIGURES, type Measured } from "../../../decide/metrics.ts";
import type { Stored } from "../../../decide/model.ts";
import { countsOf } from "../../../decide/stats/counts.ts";
import { mean } from "../../../decide/stats/sums.ts";
import { known, largestGroup, recordOf } from "../../../lib/collections.ts";
import { clipMiddle } from "../../../lib/text/cut.ts";
import type { TrialRecord } from "../../../results/model.ts";
import type { Cell, CommonFailure, CellSample } from "../model.ts";

/** Sums up the attempts of one task in one arm. */
export function cellOf(
  attempts: TrialRecord[],
  task: { stored?: Stored; holdout?: boolean; longestOutput: number },
): Cell {
  const trials = outcomesOf(attempts);
  const errors = attempts.filter(({ outcome }) => outcome === "error");
  const failed = trials.filter(({ outcome }) => outcome === "fail");
  return {
    ...countsOf(trials),
    errors: errors.length,
    sample: sampleOf(trials, task.stored),
    failure: task.holdout ? null : commonest(trials.length > 0 ? failed : errors, task.longestOutput),
  };
}

/** Why a trial did not pass. A failed critical check comes first, and then a crash, which explains the checks that failed after it. */
export function failureOf({
  checks = [],
  cause,
}: Pick<TrialRecord, "checks" | "cause">): Omit<CommonFailure, "trials"> | null {
  const failed = checks.filter(({ status }) => status === "failed");
  const check = failed.find(({ critical }) => critical) ?? (cause ? undefined : failed[0]);
  if (check) return { check: check.name, output: check.output };
  return cause ? { check: null, output: cause } : null;
}

/** One figure of each trial that has it. */
export function valuesOf(trials: (TrialRecord | Stored)[], name: Measured): number[] {
  return known(trials.map((trial) => trial[name] ?? (name === "uncachedCostUsd" ? trial.costUsd : null))).map(Number);
}

function sampleOf(trials: TrialRecord[], stored: Stored | undefined): CellSample | null {
  const planned = trials.filter((trial) => trial.planned);
  if (planned.length > 0) {
    const meanOf = (name: Measured): number | null => mean(valuesOf(planned, name));
    return { from: "run", ...countsOf(planned), ...recordOf(FIGURES, meanOf) };
  }
  if (!stored?.trials) return null;
  const storedMean = (name: Measured): number | null => valuesOf([stored], name)[0] ?? null;
  return { from: "stored", passed: stored.passed, trials: stored.trials, ...recordOf(FIGURES, storedMean) };
}

function commonest(trials: TrialRecord[], longestOutput: number): CommonFailure | null {
  const breaches = trials.filter(({ breach }) => breach);
  const failures = known((breaches.length > 0 ? breaches : trials).map(failureOf));
  const most = largestGroup(failures, ({ check }) => check);
  const [first] = most;
  return first ? { check: first.check, output: clipMiddle(first.output, longestOutput), trials: most.length } : null;
}
