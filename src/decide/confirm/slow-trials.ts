import { known } from "../../lib/collections.ts";
import { duration } from "../../lib/text/format.ts";
import { PRIORITY } from "../constants.ts";
import { type MetricPair, isPast } from "../metric-increase.ts";
import type { Policy } from "../policy.ts";
import type { TaskScreen } from "../screen/task.ts";
import { Mixture, excessFactor } from "../stats/evalues.ts";
import { seededRandom, shuffled } from "../stats/random.ts";
import { quantile } from "../stats/sums.ts";
import { shiftOf } from "../summary.ts";
import type { LimitTest } from "./efficiency.ts";
import type { TrialPair } from "./pairs.ts";
import { Confirmation } from "./sequential-test.ts";

export const P95_NAME = "the 95th percentile of time";

const STAKES = [
  { size: 0.5, share: 0.4 },
  { size: 0.9, share: 0.6 },
];
const BATCH = 20;
const MOST_PAIRS = 180;

/** The test of `p95Seconds`, unless the screen's slow trials are within the limit of the stored means. */
export function slowTrialsConfirmations(
  tasks: readonly TaskScreen[],
  { p95Seconds: limit }: Policy["maxIncrease"],
): Confirmation<LimitTest>[] {
  if (limit === undefined || tasks.every(({ task }) => task.replayed)) return [];
  const stored = known(tasks.map(({ base, knowsBase }) => (knowsBase ? base?.seconds : undefined)));
  const screened = known(tasks.flatMap((task) => task.screened.map(({ seconds }) => seconds)));
  const looksFine = stored.length * 2 >= tasks.length && !isPast(limit, { from: p95(stored), to: p95(screened) });
  if (screened.length === 0 || looksFine) return [];
  const test = new SlowTrialsTest(limit, stored, screened);
  return [new Confirmation(test, shuffled(tasks, seededRandom(tasks.length)), PRIORITY.group)];
}

/** That the candidate passes some time, plus the limit, more often than the base passes that time. */
class SlowTrialsTest implements LimitTest {
  readonly subject = "p95Seconds";
  readonly name = P95_NAME;
  readonly #pairs: MetricPair[] = [];
  readonly #slower = new Mixture(STAKES);

  constructor(
    readonly limit: number,
    readonly stored: readonly number[],
    readonly screened: readonly number[],
  ) {}

  get evidence(): number {
    return isPast(this.limit, this.#percentiles([], [])) ? this.#slower.value : 0;
  }

  get rise(): string {
    const { from, to } = this.#percentiles([], []);
    return `rose from ${duration(from)} to ${duration(to)}`;
  }

  add(pair: TrialPair | undefined): void {
    const times = pair && shiftOf("seconds", pair.baseline, pair.candidate);
    if (!times) return;
    // The time is chosen before the pair is seen, halfway between the two percentiles so far.
    const { from, to } = this.#percentiles(this.stored, this.screened);
    const slow = Math.sqrt((from * to) / (1 + this.limit));
    const excess = Number(times.to > slow * (1 + this.limit)) - Number(times.from > slow);
    this.#slower.multiply((stake) => excessFactor(stake, excess));
    this.#pairs.push(times);
  }

  more(read: number): number {
    const isOpen = read < MOST_PAIRS && this.#pairs.length * 4 >= read;
    return read === 0 || (isOpen && isPast(this.limit, this.#percentiles([], this.screened))) ? BATCH : 0;
  }

  #percentiles(base: readonly number[], candidate: readonly number[]): MetricPair {
    return {
      from: p95([...base, ...this.#pairs.map(({ from }) => from)]),
      to: p95([...candidate, ...this.#pairs.map(({ to }) => to)]),
    };
  }
}

function p95(values: readonly number[]): number {
  return quantile(values, 0.95) ?? 0;
}
