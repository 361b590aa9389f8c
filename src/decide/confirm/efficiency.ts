import { known, once } from "../../lib/collections.ts";
import { PRIORITY } from "../constants.ts";
import { type MetricPair, describeIncrease, excessOf, isPast, meanPair } from "../metric-increase.ts";
import { METRICS, METRIC_TABLE } from "../metrics.ts";
import type { Metric } from "../model.ts";
import type { Policy } from "../policy.ts";
import type { TaskScreen } from "../screen/task.ts";
import { Mixture, excessFactor } from "../stats/evalues.ts";
import { standardError } from "../stats/intervals.ts";
import { seededRandom, shuffled } from "../stats/random.ts";
import { mean, sum } from "../stats/sums.ts";
import { shiftOf } from "../summary.ts";
import type { TrialPair } from "./pairs.ts";
import { Confirmation, type SequentialTest } from "./sequential-test.ts";

/** For a rise in most trials: stakes on each pair's own excess. */
const STAKES = [
  { size: 0.25, share: 0.1 },
  { size: 0.55, share: 0.2 },
  { size: 0.9, share: 0.2 },
];
/** For a rise that a few trials make: how many mean trials a difference must be worth to count in full. */
const SPANS = [
  { size: 1, share: 0.25 },
  { size: 6, share: 0.25 },
];
const SPAN_STAKE = 0.9;
const BATCH = 12;
const MOST_PAIRS = 180;
/** A mean excess under this could not be proven within `MOST_PAIRS`. */
const LEAST_EXCESS = 0.04;
/** In standard errors. */
const ERROR_MARGIN = 1.3;

/** That a figure rose past its limit. */
export interface LimitTest extends SequentialTest {
  /** Its key in `maxIncrease`. */
  readonly subject: string;
  readonly limit: number;
  /** The figure and what it did, in words. */
  readonly name: string;
  readonly rise: string;
}

/** A test for each limit that the screen leaves in doubt. */
export function efficiencyConfirmations(
  tasks: readonly TaskScreen[],
  limits: Policy["maxIncrease"],
): Confirmation<LimitTest>[] {
  return METRICS.flatMap((metric) => {
    const limit = limits[metric];
    if (limit === undefined || !mayHaveRisen(metric, limit, tasks)) return [];
    const test = new EfficiencyTest(metric, limit, tasks);
    // It may read only some of the tasks, and the first in the file need not be typical.
    const turns = tasks.flatMap((task) => Array.from({ length: test.turnsOf(task) }, () => task));
    return [new Confirmation(test, shuffled(turns, seededRandom(tasks.length)), PRIORITY.group)];
  });
}

/** Without figures of this very base to compare with, only pairs can tell. */
function mayHaveRisen(metric: Metric, limit: number, tasks: readonly TaskScreen[]): boolean {
  const live = tasks.filter(({ task }) => !task.replayed);
  const reporting = live.filter(({ seen: [first] }) => first && shiftOf(metric, first, first));
  const figures = known(reporting.map((task) => (task.knowsBase ? screenedShift(metric, task) : undefined)));
  if (figures.length * 2 < reporting.length) return true;
  // The limit is on the whole suite, and the tasks that replay cleared have not moved.
  const own = (limit * tasks.length) / live.length;
  return (
    looksRaised(figures.map((pair) => excessOf(metric, own, pair, pair.from))) ||
    isPast(limit, meanPair(known(tasks.map((task) => screenedShift(metric, task)))))
  );
}

/** A task's stored mean, and the mean of its screen. */
function screenedShift(metric: Metric, { base, screened, task }: TaskScreen): MetricPair | undefined {
  const figures = base ? known(screened.map((trial) => shiftOf(metric, base, task.replayed ? base : trial))) : [];
  return figures.length > 0 ? meanPair(figures) : undefined;
}

/** That the total over all tasks rose past its limit, whether most trials rose or a few rose very far. */
class EfficiencyTest implements LimitTest {
  readonly name: string;
  readonly #pairs = new Map<TaskScreen, MetricPair[]>();
  readonly #excesses: number[] = [];
  readonly #most = new Mixture(STAKES);
  readonly #few = new Mixture(SPANS);
  /** Each task's larger mean before the pairs, and the mean of those. */
  readonly #sizes: Map<TaskScreen, number>;
  readonly #unit: number;

  constructor(
    readonly subject: Metric,
    readonly limit: number,
    readonly tasks: readonly TaskScreen[],
  ) {
    this.name = METRIC_TABLE[subject].name;
    const sizeOf = (task: TaskScreen): number =>
      Math.max(Number(task.base?.[subject] ?? 0), mean(task.screened.map((trial) => Number(trial[subject] ?? 0))) ?? 0);
    this.#sizes = new Map(tasks.map((task) => [task, sizeOf(task)]));
    const least = METRIC_TABLE[subject].scale === "amount" ? Number.MIN_VALUE : 1;
    this.#unit = Math.max(least, mean([...this.#sizes.values()]) ?? 0);
  }

  /** It counts only while the total is past the limit too, so a rise in cheap tasks alone does not block. */
  get evidence(): number {
    return isPast(this.limit, meanPair(this.#figures())) ? this.#most.value + this.#few.value : 0;
  }

  get rise(): string {
    return describeIncrease(this.subject, this.#figures());
  }

  /** A task gets pairs in proportion to its part of the total. */
  turnsOf(task: TaskScreen): number {
    return Math.max(1, Math.round(this.#sizes.get(task)! / this.#unit));
  }

  add(pair: TrialPair | undefined, task: TaskScreen): void {
    const { subject, limit } = this;
    const figures = pair && shiftOf(subject, pair.baseline, pair.candidate);
    if (!figures) return;
    const excess = excessOf(subject, limit, figures, Number(task.base?.[subject] ?? task.seen[0]?.[subject] ?? 0));
    this.#most.multiply((stake) => excessFactor(stake, excess));
    const over = (figures.to - figures.from * (1 + limit)) / (this.turnsOf(task) * this.#unit);
    this.#few.multiply((span) => excessFactor(SPAN_STAKE, Math.max(-1, Math.min(1, over / span))));
    once(this.#pairs, task, () => []).push(figures);
    this.#excesses.push(excess);
  }

  more(read: number): number {
    if (read === 0) return BATCH;
    if (read >= MOST_PAIRS || this.#excesses.length * 4 < read) return 0;
    const total = meanPair(this.#figures("with the screen"));
    // Rare expensive trials keep the total up while most pairs look fine. A total well under the limit ends it either way.
    const isNear = isPast(this.limit - LEAST_EXCESS, total) && looksRaised(this.#excesses);
    return isNear || isPast(this.limit + LEAST_EXCESS, total) ? BATCH : 0;
  }

  /** Each task's means in its pairs. The screen may say when to stop, but is not evidence. */
  #figures(screen?: "with the screen"): MetricPair[] {
    return known(
      this.tasks.map((task) => {
        const [pairs, before] = [this.#pairs.get(task), screenedShift(this.subject, task)];
        if (!pairs) return screen ? before : undefined;
        const { from, to } = meanPair(pairs);
        if (!screen || !before) return { from, to };
        return { from, to: (to * pairs.length + before.to * task.length) / (pairs.length + task.length) };
      }),
    );
  }
}

function looksRaised(excesses: readonly number[]): boolean {
  if (excesses.length === 0) return false;
  return sum(excesses) / excesses.length + ERROR_MARGIN * standardError(excesses) >= LEAST_EXCESS;
}
