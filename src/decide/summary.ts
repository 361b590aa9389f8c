import { mean } from "../stats/intervals.ts";
import { countsOf } from "./lanes.ts";
import { type Attempt, METRICS, type Metric, type Stored, type TrialResult } from "./model.ts";

/** Trials with an outcome, in the form that a stored baseline has. */
export function summarise(done: readonly Attempt[]): Stored {
  const stored: Stored = { ...countsOf(done), breached: [...new Set(done.flatMap(breachesOf))] };
  for (const figure of [...METRICS, "uncachedCostUsd"] as const) {
    stored[figure] = mean(done.flatMap((trial) => (trial[figure] == null ? [] : [Number(trial[figure])])));
  }
  return stored;
}

/** The name of a breach that a trial does not name. */
export const UNNAMED = "";

export function breachesOf({ breach, breached = [] }: TrialResult): string[] {
  return breached.length === 0 && breach ? [UNNAMED] : breached;
}

type Figures = Partial<Record<Metric | "uncachedCostUsd", number | boolean | null>>;

/** One figure of two trials or summaries. Cost is at uncached prices where both have it: a warm cache favours one arm. */
export function shiftOf(metric: Metric, from: Figures, to: Figures): { from: number; to: number } | undefined {
  const uncached = metric === "costUsd" && from.uncachedCostUsd != null && to.uncachedCostUsd != null;
  const key = uncached ? "uncachedCostUsd" : metric;
  const figures = { from: Number(from[key] ?? Number.NaN), to: Number(to[key] ?? Number.NaN) };
  return Math.min(figures.from, figures.to) >= 0 && Number.isFinite(figures.from + figures.to) ? figures : undefined;
}
