import { METRIC_TABLE } from "./metrics.ts";
import type { Metric } from "./model.ts";
import { quantile, sum } from "./stats/sums.ts";

export interface MetricPair {
  from: number;
  to: number;
}

const ratioOf = ({ from, to }: MetricPair): number => (from === to ? 1 : to / from);

/** A log ratio this far past the limit counts in full, and one further no more: a limit is about the typical trial. */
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

/** The rise as it is put to people: the median ratio, or for counts the two means. */
export function describeIncrease(metric: Metric, figures: readonly MetricPair[]): string {
  const { scale } = METRIC_TABLE[metric];
  const ratio = quantile(figures.map(ratioOf), 0.5);
  if (scale === "amount" && ratio !== null && Number.isFinite(ratio)) {
    return `rose by ${Math.round((ratio - 1) * 100)}% in a typical trial`;
  }
  const [from, to] = (["from", "to"] as const).map((side) => {
    const mean = sum(figures.map((pair) => pair[side])) / figures.length;
    return scale === "rate" ? `${Math.round(mean * 100)}%` : Number(mean.toPrecision(2));
  });
  return `rose from ${from} to ${to}${scale === "rate" ? "" : " a trial"}`;
}
