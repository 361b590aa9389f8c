import { groupBy, known } from "../../collections/lists.ts";
import { outcomesOf } from "../../decide/attempts.ts";
import { countsOf } from "../../decide/lanes.ts";
import { METRICS, type Stored } from "../../decide/model.ts";
import type { TrialRecord } from "../../output/model.ts";
import { mean } from "../../stats/intervals.ts";
import { clipMiddle } from "../../text/escape.ts";
import type { Cell, Failure, Sample } from "../model.ts";

export const MEASURED = [...METRICS, "uncachedCostUsd"] as const;

export type Measured = (typeof MEASURED)[number];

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

/** Why a trial did not pass. A breach says most, and then a crash, which explains the checks that failed after it. */
export function failureOf({
  checks = [],
  cause,
}: Pick<TrialRecord, "checks" | "cause">): Omit<Failure, "trials"> | null {
  const failed = checks.filter(({ status }) => status === "failed");
  const check = failed.find(({ critical }) => critical) ?? (cause ? undefined : failed[0]);
  if (check) return { check: check.name, output: check.output };
  return cause ? { check: null, output: cause } : null;
}

/** One figure of each trial that has it. */
export function valuesOf(trials: (TrialRecord | Stored)[], name: Measured): number[] {
  return known(trials.map((trial) => trial[name] ?? (name === "uncachedCostUsd" ? trial.costUsd : null))).map(Number);
}

function sampleOf(trials: TrialRecord[], stored: Stored | undefined): Sample | null {
  const planned = trials.filter((trial) => trial.planned);
  if (planned.length > 0) {
    const meanOf = (name: Measured): number | null => mean(valuesOf(planned, name));
    return { from: "run", ...countsOf(planned), ...measure(meanOf) };
  }
  if (!stored?.trials) return null;
  const storedMean = (name: Measured): number | null => valuesOf([stored], name)[0] ?? null;
  return { from: "stored", passed: stored.passed, trials: stored.trials, ...measure(storedMean) };
}

function measure(valueOf: (name: Measured) => number | null): Record<Measured, number | null> {
  return Object.fromEntries(MEASURED.map((name) => [name, valueOf(name)])) as Record<Measured, number | null>;
}

function commonest(trials: TrialRecord[], longestOutput: number): Failure | null {
  const breaches = trials.filter(({ breach }) => breach);
  const failures = known((breaches.length > 0 ? breaches : trials).map(failureOf));
  const [most] = [...groupBy(failures, ({ check }) => check).values()].toSorted((a, b) => b.length - a.length);
  const first = most?.[0];
  return first ? { check: first.check, output: clipMiddle(first.output, longestOutput), trials: most.length } : null;
}
