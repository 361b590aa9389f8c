import { METRIC_TABLE } from "./metrics.ts";
import type { Metric } from "./model.ts";
import { mean } from "./stats/sums.ts";

export interface MetricPair {
  from: number;
  to: number;
}

const ratioOf = ({ from, to }: MetricPair): number => (from === to ? 1 : to / from);

/** A log ratio this far past the limit counts in full, and one further no more. */
const CLIP = 0.5;

/**
 * How far a figure rose past its limit, from -1 to 1. Where the arms are alike its mean is at most 0, since swapping
 * them mirrors it but for the limit. `usual` must not come from the pair itself.
 */
export function excessOf(metric: Metric, limit: number, pair: MetricPair, usual: number): number {
  const excess =
    METRIC_TABLE[metric].scale === "amount"
      ? Math.log(ratioOf(pair) / (1 + limit)) / CLIP
      : (pair.to - pair.from * (1 + limit)) / Math.max(1, CLIP * usual);
  return Math.max(-1, Math.min(1, excess));
}

/** The mean of each side: what a run of every task once comes to, per task. */
export function meanPair(figures: readonly MetricPair[]): MetricPair {
  const meanOf = (side: keyof MetricPair): number => mean(figures.map((pair) => pair[side])) ?? 0;
  return { from: meanOf("from"), to: meanOf("to") };
}

export function isPast(limit: number, { from, to }: MetricPair): boolean {
  return to > from * (1 + limit);
}

/** The rise as it is put to people, from each task's means. */
export function describeIncrease(metric: Metric, figures: readonly MetricPair[]): string {
  const { scale } = METRIC_TABLE[metric];
  const means = meanPair(figures);
  if (scale === "amount" && means.from > 0) return `rose by ${Math.round((ratioOf(means) - 1) * 100)}% in total`;
  const [from, to] = [means.from, means.to].map((value) =>
    scale === "rate" ? `${Math.round(value * 100)}%` : Number(value.toPrecision(2)),
  );
  return `rose from ${from} to ${to}${scale === "rate" ? "" : " per trial"}`;
}
