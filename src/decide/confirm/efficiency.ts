import { type MetricPair, excessOf } from "../metric-increase.ts";
import type { Metric } from "../model.ts";
import type { TaskScreen } from "../screen/task.ts";
import { Mixture, excessFactor } from "../stats/evalues.ts";
import { standardError } from "../stats/intervals.ts";
import { sum } from "../stats/sums.ts";
import { shiftOf } from "../summary.ts";
import type { TrialPair } from "./pairs.ts";
import type { SequentialTest } from "./sequential-test.ts";

const BET_SIZES = [
  { size: 0.25, share: 0.25 },
  { size: 0.55, share: 0.4 },
  { size: 0.9, share: 0.35 },
];
const BATCH = 12;
const MOST_PAIRS = 180;
/** A mean excess under this could not be proven within `MOST_PAIRS`. */
const LEAST_EXCESS = 0.04;
/** In standard errors. */
const ERROR_MARGIN = 1.3;

/** Whether the screen's figures call for pairs. Without figures of this very base to compare with, only pairs can tell. */
export function mayHaveRisen(metric: Metric, limit: number, tasks: readonly TaskScreen[]): boolean {
  const reporting = tasks.filter(({ seen: [first] }) => first && shiftOf(metric, first, first));
  const excesses = reporting.flatMap(({ base, knowsBase, seen: [first] }) => {
    const figures = knowsBase && base && first && shiftOf(metric, base, first);
    return figures ? [excessOf(metric, limit, figures, figures.from)] : [];
  });
  return excesses.length * 2 < reporting.length || looksRaised(excesses);
}

/** That a figure rose past its limit. */
export class EfficiencyTest implements SequentialTest {
  readonly figures: MetricPair[] = [];
  readonly #excesses: number[] = [];
  readonly #risen = new Mixture(BET_SIZES);

  constructor(
    readonly metric: Metric,
    readonly limit: number,
  ) {}

  get evidence(): number {
    return this.#risen.value;
  }

  add(pair: TrialPair | undefined, task: TaskScreen): void {
    const figures = pair && shiftOf(this.metric, pair.baseline, pair.candidate);
    if (!figures) return;
    const usual = Number(task.base?.[this.metric] ?? task.seen[0]?.[this.metric] ?? 0);
    const excess = excessOf(this.metric, this.limit, figures, usual);
    this.#risen.multiply((stake) => excessFactor(stake, excess));
    this.figures.push(figures);
    this.#excesses.push(excess);
  }

  more(read: number): number {
    const outage = this.figures.length * 4 < read;
    return read === 0 || (read < MOST_PAIRS && !outage && looksRaised(this.#excesses)) ? BATCH : 0;
  }
}

function looksRaised(excesses: readonly number[]): boolean {
  if (excesses.length === 0) return false;
  return sum(excesses) / excesses.length + ERROR_MARGIN * standardError(excesses) >= LEAST_EXCESS;
}
