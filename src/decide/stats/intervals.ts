import betaQuantile from "@stdlib/stats-base-dists-beta-quantile";
import normalQuantile from "@stdlib/stats-base-dists-normal-quantile";
import studentQuantile from "@stdlib/stats-base-dists-t-quantile";
import { type Counts, type TwoArms, rateOf } from "./counts.ts";
import { mean, sum } from "./sums.ts";

export interface Interval {
  low: number;
  high: number;
}

/** A figure with its interval and the number of trials or values behind it. */
export interface Estimate extends Interval {
  value: number;
  n: number;
}

const CONFIDENCE = 0.95;

/** Wilson's score interval. With no trials it is 0 to 1. */
export function wilson({ passed, trials }: Counts, confidence = CONFIDENCE): Interval {
  if (trials === 0) return { low: 0, high: 1 };
  const z = zScore(confidence);
  const centre = (passed + z ** 2 / 2) / (trials + z ** 2);
  const margin = (z * Math.sqrt((passed * (trials - passed)) / trials + z ** 2 / 4)) / (trials + z ** 2);
  return { low: passed === 0 ? 0 : centre - margin, high: passed === trials ? 1 : centre + margin };
}

/**
 * The mean of the tasks' pass rates, leaving out tasks with no trials. The interval covers chance in these tasks'
 * trials, not the choice of tasks. It errs on the wide side, since tasks that differ vary less than one coin does.
 */
export function meanRate(tasks: Iterable<Counts>, confidence = CONFIDENCE): Estimate | null {
  const tried = [...tasks].filter(({ trials }) => trials > 0);
  if (tried.length === 0) return null;
  const value = sum(tried.map(rateOf)) / tried.length;
  const trials = effectiveTrials(tried);
  return { value, ...wilson({ passed: value * trials, trials }, confidence), n: sum(tried.map((task) => task.trials)) };
}

/** `meanRate` of one arm, and zero where it has no trials. */
export function rateIn(tasks: Iterable<TwoArms>, arm: keyof TwoArms): number {
  return meanRate(Array.from(tasks, (task) => task[arm]))?.value ?? 0;
}

/** The mean over tasks of `candidate` less `baseline`, on the tasks that both tried. `n` counts those tasks. */
export function pairedDifference(tasks: Iterable<TwoArms>, confidence = CONFIDENCE): Estimate | null {
  const both = [...tasks].filter(({ baseline, candidate }) => baseline.trials > 0 && candidate.trials > 0);
  if (both.length === 0) return null;
  const value = sum(both.map(({ baseline, candidate }) => rateOf(candidate) - rateOf(baseline))) / both.length;
  const within = sum(both.map(({ baseline, candidate }) => varianceOfDifference(baseline, candidate)));
  // A made-up pass and fail in each arm, as Agresti and Caffo add, keep the interval open where all trials agree.
  const trials = effectiveTrials(both.flatMap(({ baseline, candidate }) => [baseline, candidate])) / 2;
  const shrink = trials / (trials + 2);
  const margin = zScore(confidence) * Math.sqrt((shrink * within) / both.length ** 2 + 2 / (trials + 2) ** 2);
  const centre = value * shrink;
  return {
    value,
    low: Math.max(-1, Math.min(value, centre - margin)),
    high: Math.min(1, Math.max(value, centre + margin)),
    n: both.length,
  };
}

/** Clopper and Pearson's one-sided bound: the true rate is under it with chance at most `alpha`. */
export function lowerBound({ passed, trials }: Counts, alpha: number): number {
  return passed === 0 ? 0 : betaQuantile(alpha, passed, trials - passed + 1);
}

/** Student's interval for a mean. Null under two values, which say nothing of their spread. */
export function meanInterval(values: readonly number[], confidence = CONFIDENCE): Interval | null {
  const centre = mean(values);
  if (centre === null || values.length < 2) return null;
  const margin = studentQuantile((1 + confidence) / 2, values.length - 1) * standardError(values);
  return { low: centre - margin, high: centre + margin };
}

/** Of the mean of one or more values. One alone shows no spread. */
export function standardError(values: readonly number[]): number {
  const centre = sum(values) / values.length;
  const variance = sum(values.map((value) => (value - centre) ** 2)) / Math.max(1, values.length - 1);
  return Math.sqrt(variance / values.length);
}

/** From the order of the values alone, so a long tail does not mislead it. In a small sample it spans them all. */
export function quantileInterval(values: readonly number[], share: number, confidence = CONFIDENCE): Interval | null {
  if (values.length < 2) return null;
  const sorted = values.toSorted((a, b) => a - b);
  const margin = zScore(confidence) * Math.sqrt(values.length * share * (1 - share));
  const at = (rank: number): number => sorted[Math.min(values.length, Math.max(1, rank)) - 1] ?? 0;
  return {
    low: at(Math.floor(values.length * share - margin)),
    high: at(Math.ceil(values.length * share + margin) + 1),
  };
}

/** How many standard errors a two-sided interval spans on each side: 1.96 for 0.95. */
export function zScore(confidence: number): number {
  return normalQuantile((1 + confidence) / 2, 0, 1);
}

/** As many trials of one coin as would pin down the mean of these tasks' rates equally well. */
function effectiveTrials(tasks: readonly Counts[]): number {
  return tasks.length ** 2 / sum(tasks.map(({ trials }) => 1 / trials));
}

function varianceOfDifference(a: Counts, b: Counts): number {
  // One trial shows no spread of its own; the squared difference is then an estimate that errs high.
  if (a.trials < 2 || b.trials < 2) return (rateOf(a) - rateOf(b)) ** 2;
  return sum([a, b].map((arm) => (rateOf(arm) * (1 - rateOf(arm))) / (arm.trials - 1)));
}
