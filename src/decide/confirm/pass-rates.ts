import { once } from "../../lib/collections.ts";
import { RULE, capFor, scaleOf } from "../constants.ts";
import { meets } from "../floors.ts";
import type { Counts } from "../model.ts";
import type { Floor } from "../policy.ts";
import type { TaskScreen } from "../screen/task.ts";
import { type TwoArms, bare, countsOf } from "../stats/counts.ts";
import { Mixture, floorFactor, pairFactor } from "../stats/evalues.ts";
import { rateIn } from "../stats/intervals.ts";
import { type Belief, meanOf, oddsOfFall } from "../stats/odds.ts";
import { sum } from "../stats/sums.ts";
import type { TrialPair } from "./pairs.ts";
import type { SequentialTest } from "./sequential-test.ts";

/** That one task fell by `drop`. */
export class TaskTest implements SequentialTest {
  evidence = 1;
  readonly baseline: Counts = bare();
  readonly candidate: Counts = bare();
  readonly #scale: number;

  constructor(readonly task: TaskScreen) {
    this.#scale = scaleOf(task.drop);
  }

  add(pair: TrialPair | undefined): void {
    if (!pair) return;
    const a = meanOf(baseBelief(this.task, this.baseline));
    this.evidence *= pairFactor(a, a * this.#scale, ...passesOf(pair));
    count(this, pair);
  }

  more(read: number, target: number): number {
    const { baseline, task } = this;
    const erred = baseline.trials < read;
    if (erred || (baseline.passed === 0 && read >= RULE.task.baseDown)) return 0;
    if (read > 0 && oddsNow(task, this, this.#scale) < RULE.task.cleared) return 0;
    // Pairs that cannot yet reach the target may as well run together.
    const a = meanOf(baseBelief(task, baseline));
    const fewest = Math.ceil(Math.log(target / this.evidence) / Math.log(pairFactor(a, a * this.#scale, true, false)));
    const untilDown = baseline.passed === 0 ? RULE.task.baseDown - read : Infinity;
    return read + fewest > capFor(RULE.task.pairs, task.drop) && read > 0 ? 0 : Math.min(fewest, untilDown);
  }
}

/** That several tasks fell together, by one of a few sizes. */
export class GroupTest implements SequentialTest {
  readonly #worse = new Mixture(RULE.group.alternatives);
  readonly #tasks = new Map<TaskScreen, TwoArms>();
  pairs = 0;
  #basePasses = 0;

  /** `mildest` is the smallest fall that is worth going on for. */
  constructor(
    readonly members: number,
    readonly mildest: number,
  ) {}

  get evidence(): number {
    return this.#worse.value;
  }

  /** The mean of the tasks' rates in these pairs. */
  rate(arm: "baseline" | "candidate"): number {
    return rateIn(this.#tasks.values(), arm);
  }

  get tasks(): number {
    return this.#tasks.size;
  }

  add(pair: TrialPair | undefined, task: TaskScreen): void {
    if (!pair) return;
    const seen = once(this.#tasks, task, () => ({ baseline: bare(), candidate: bare() }));
    const a = meanOf(baseBelief(task, seen.baseline));
    const [base, candidate] = passesOf(pair);
    this.#worse.multiply((drop) => pairFactor(a, a * (1 - drop), base, candidate));
    count(seen, pair);
    this.pairs++;
    this.#basePasses += Number(base);
  }

  more(read: number): number {
    const { batch, batchEach, pairs, futileBelow, cleared } = RULE.group;
    const outage = this.pairs * 2 < read || (this.#basePasses === 0 && read >= batch);
    if (outage || read >= pairs || this.#worse.value < futileBelow) return 0;
    // Pairs in which both pass hardly move the evidence, but they do show that nothing fell.
    const logOdds = sum([...this.#tasks].map(([task, seen]) => Math.log(oddsNow(task, seen, 1 - this.mildest))));
    return Math.exp(logOdds) < cleared ? 0 : Math.min(batch, batchEach * this.members);
  }
}

/** The alternative rates, as shares of the floor. */
const UNDER_FLOOR_RATES = [
  { size: 0.92, share: 0.35 },
  { size: 0.8, share: 0.35 },
  { size: 0.5, share: 0.3 },
];
const MILDEST_UNDER_FLOOR = 0.12;
/** A floor of 100% would make one failure infinite evidence. */
const HIGHEST_FLOOR = 0.999;

/**
 * That the candidate is under a floor which the base meets. Its evidence is that the candidate is worse than the base,
 * so drift and a wrong stored baseline cannot block, and it counts only once the floor is shown to lie between them.
 */
export class FloorTest implements SequentialTest {
  readonly worse: GroupTest;
  readonly #under = new Mixture(UNDER_FLOOR_RATES);

  constructor(
    readonly floor: Floor,
    readonly tasks: number,
    readonly alpha: number,
    readonly baseInDoubt = false,
  ) {
    this.worse = new GroupTest(tasks, MILDEST_UNDER_FLOOR);
  }

  get evidence(): number {
    const between = this.#under.value >= 1 / this.alpha && meets(this.floor, this.worse.rate("baseline"));
    return between ? this.worse.evidence : 0;
  }

  add(pair: TrialPair | undefined, task: TaskScreen): void {
    if (!pair) return;
    const floor = Math.min(this.floor.passRate, HIGHEST_FLOOR);
    this.#under.multiply((share) => floorFactor(floor, floor * share, pair.candidate.outcome === "pass"));
    this.worse.add(pair, task);
  }

  /** Whole rounds, because the floor is about the mean over all of its tasks. */
  more(read: number): number {
    if (this.worse.pairs < read || this.#under.value < RULE.group.futileBelow) return 0;
    if (this.baseInDoubt && read > 0 && !meets(this.floor, this.worse.rate("baseline"))) return 0;
    const batch = this.worse.more(read);
    return batch === 0 ? 0 : Math.max(1, Math.floor(batch / this.tasks)) * this.tasks;
  }
}

/** The screen's odds of a fall, brought up to date with a task's pairs. They say when to stop, and prove nothing. */
function oddsNow(task: TaskScreen, { baseline, candidate }: TwoArms, scale: number): number {
  const screened = countsOf(task.seen.slice(0, task.length));
  const passed = screened.passed + candidate.passed;
  return oddsOfFall(baseBelief(task, baseline), passed, screened.trials + candidate.trials - passed, scale);
}

/** Today may be a bad day, so the stored rate is marked down and soon gives way to the fresh baseline trials. */
function baseBelief(task: TaskScreen, fresh: Counts): Belief {
  const { share, trials } = RULE.trust;
  const passes = trials * share * meanOf(task.belief);
  return { passes: passes + fresh.passed, fails: trials - passes + fresh.trials - fresh.passed };
}

function passesOf({ baseline, candidate }: TrialPair): [boolean, boolean] {
  return [baseline.outcome === "pass", candidate.outcome === "pass"];
}

function count(arms: TwoArms, pair: TrialPair): void {
  for (const arm of ["baseline", "candidate"] as const) {
    arms[arm].trials++;
    arms[arm].passed += Number(pair[arm].outcome === "pass");
  }
}
