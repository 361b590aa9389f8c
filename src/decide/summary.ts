import { known, recordOf } from "../lib/collections.ts";
import { FIGURES, type Measured } from "./metrics.ts";
import type { Attempt, CheckOutcome, Metric, Stored, TrialResult } from "./model.ts";
import { countsOf } from "./stats/counts.ts";
import { mean } from "./stats/sums.ts";

/** Trials with an outcome, in the form that a stored baseline has. */
export function summarise(done: readonly Attempt[]): Stored {
  return { ...countsOf(done), breached: [...new Set(done.flatMap(breachesOf))], ...meansOf(done, FIGURES) };
}

/** Each figure's mean, over the trials or summaries that have it. */
export function meansOf<Name extends Measured>(
  items: readonly Figures[],
  names: readonly Name[],
): Record<Name, number | null> {
  return recordOf(names, (name) => mean(known(items.map((item) => item[name])).map(Number)));
}

/** The name of a breach that a trial does not name. */
export const UNNAMED = "";

export function breachesOf({ breach, breached = [] }: TrialResult): string[] {
  return breached.length === 0 && breach ? [UNNAMED] : breached;
}

/** The checks that a trial passed or failed, where it lists them. A caller's own `checks` may be anything. */
export function appliedChecks(trial: TrialResult): CheckOutcome[] {
  const checks: (CheckOutcome | null)[] = "checks" in trial && Array.isArray(trial.checks) ? trial.checks : [];
  return known(checks).filter(({ name, status }) => typeof name === "string" && ["held", "failed"].includes(status));
}

type Figures = Partial<Record<Measured, number | boolean | null>>;

/** One figure of two trials or summaries. Cost is at uncached prices where both have it: a warm cache favours one arm. */
export function shiftOf(metric: Metric, from: Figures, to: Figures): { from: number; to: number } | undefined {
  const uncached = metric === "costUsd" && from.uncachedCostUsd != null && to.uncachedCostUsd != null;
  const key = uncached ? "uncachedCostUsd" : metric;
  const figures = { from: Number(from[key] ?? Number.NaN), to: Number(to[key] ?? Number.NaN) };
  return Math.min(figures.from, figures.to) >= 0 && Number.isFinite(figures.from + figures.to) ? figures : undefined;
}
