import { METRICS, METRIC_TABLE, type Measured } from "../../../decide/metrics.ts";
import type { Metric } from "../../../decide/model.ts";
import { bare, rateOf } from "../../../decide/stats/counts.ts";
import { meanInterval, pairedDifference } from "../../../decide/stats/intervals.ts";
import { sum } from "../../../decide/stats/sums.ts";
import { recordOf } from "../../../lib/collections.ts";
import type { ArmComparison, ScorecardData, TaskDifference, CellSample, MetricShift } from "../model.ts";

/** A rise is clear when the whole of its interval is above a tenth, and it is at least the metric's `smallestRise`. */
const MARGIN = 1.1;

interface Pair {
  task: string;
  baseline: CellSample;
  candidate: CellSample;
}

export function armComparisonOf(
  { arms, tasks }: Pick<ScorecardData, "arms" | "tasks">,
  arm: string,
  against: string,
): ArmComparison {
  const names = arms.map(({ name }) => name);
  const [own, other] = [names.indexOf(arm), names.indexOf(against)];
  const pairs = tasks.flatMap(({ id, cells }): Pair[] => {
    const [candidate, baseline] = [cells[own]?.sample, cells[other]?.sample];
    return candidate && baseline ? [{ task: id, baseline, candidate }] : [];
  });
  const moves = pairs
    .map(({ task, baseline, candidate }) => ({ task, from: bare(baseline), to: bare(candidate) }))
    .toSorted((a, b) => Math.abs(gainOf(b)) - Math.abs(gainOf(a)));
  return {
    arm,
    against,
    lift: pairedDifference(pairs),
    shifts: recordOf(METRICS, (metric) => shiftOf(metric, pairs)),
    better: moves.filter((move) => gainOf(move) > 0),
    worse: moves.filter((move) => gainOf(move) < 0),
  };
}

function shiftOf(metric: Metric, pairs: Pair[]): MetricShift | null {
  const values = valuesOf(metric, pairs);
  if (values.length === 0) return null;
  const from = sum(values.map(([before]) => before)) / values.length;
  const to = sum(values.map(([, after]) => after)) / values.length;
  // A warm prompt cache favours one arm, so a rise in cost must hold at uncached prices too.
  const holds = metric !== "costUsd" || rose(valuesOf("uncachedCostUsd", pairs));
  const clearRise = to - from >= METRIC_TABLE[metric].smallestRise && rose(values) && holds;
  return { from, to, tasks: values.length, clearRise };
}

function valuesOf(name: Measured, pairs: Pair[]): [number, number][] {
  return pairs.flatMap(({ baseline, candidate }): [number, number][] => {
    const [before, after] = [baseline[name], candidate[name]];
    return before === null || after === null ? [] : [[before, after]];
  });
}

function rose(values: [number, number][]): boolean {
  // Tasks differ in size by far more than arms do, so ratios say more than differences wherever they exist.
  const gains = values.every(([before, after]) => before > 0 && after > 0)
    ? values.map(([before, after]) => Math.log(after / (before * MARGIN)))
    : values.map(([before, after]) => after - before * MARGIN);
  return (meanInterval(gains)?.low ?? 0) > 0;
}

function gainOf({ from, to }: TaskDifference): number {
  return rateOf(to) - rateOf(from);
}

/** Every other arm takes more, by more than chance explains and by enough to matter. */
export function isClearlyLowest(card: Parameters<typeof armComparisonOf>[0], arm: string, metric: Metric): boolean {
  const others = card.arms.filter(({ name, tasks }) => name !== arm && tasks > 0);
  return others.length > 0 && others.every(({ name }) => armComparisonOf(card, name, arm).shifts[metric]?.clearRise);
}
