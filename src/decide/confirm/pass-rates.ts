import { once } from "../../lib/collections.ts";
import { RULE } from "../constants.ts";
import { oddsOfFalls } from "../falls.ts";
import { meets } from "../floors.ts";
import type { Counts } from "../model.ts";
import type { Floor } from "../policy.ts";
import type { TaskScreen } from "../screen/task.ts";
import { type TwoArms, bare, countsOf, totalOf } from "../stats/counts.ts";
import { Mixture, floorFactor, pairFactor } from "../stats/evalues.ts";
import { rateIn } from "../stats/intervals.ts";
import { type Belief, meanOf, oddsOfFall } from "../stats/odds.ts";
import { sum } from "../stats/sums.ts";
import type { TrialPair } from "./pairs.ts";
import { ScoreTest } from "./scores.ts";
import type { SequentialTest } from "./sequential-test.ts";

/** That one task fell: in its pass rate, in its score, or in either with half the weight each. */
export class TaskTest implements SequentialTest {
  readonly baseline: Counts = bare();
  readonly candidate: Counts = bare();
  readonly score: ScoreTest | undefined;
  readonly #worse: Mixture;
  readonly #scoreShare: number;

  constructor(readonly task: TaskScreen) {
    this.#worse = new Mixture(task.rule.falls);
    this.score = task.scored ? new ScoreTest() : undefined;
    this.#scoreShare = !this.score ? 0 : task.reliable ? 0.5 : 1;
  }

  get evidence(): number {
    return (1 - this.#scoreShare) * this.#worse.value + this.#scoreShare * (this.score?.evidence ?? 0);
  }

  add(pair: TrialPair | undefined): void {
    if (!pair) return;
    this.score?.add(pair, this.task);
    const a = meanOf(baseBelief(this.task, this.baseline));
    this.#worse.multiply((left) => pairFactor(a, a * left, ...passesOf(pair)));
    count(this, pair);
  }

  more(read: number, target: number): number {
    if (this.baseline.trials < read) return 0;
    const share = this.#scoreShare;
    const wanted = [
      share < 1 ? this.#moreForPasses(read, target / (1 - share)) : 0,
      this.score ? this.#moreForScore(this.score, read, target / share) : 0,
    ].filter((pairs) => pairs > 0);
    return wanted.length > 0 ? Math.min(...wanted) : 0;
  }

  #moreForScore(score: ScoreTest, read: number, target: number): number {
    if (read >= this.task.rule.pairs || (read >= RULE.task.baseDown && !score.mayHaveFallen)) return 0;
    return read === 0 ? RULE.task.baseDown : Math.min(score.pairsTo(target, 0.5), this.task.rule.pairs - read);
  }

  #moreForPasses(read: number, target: number): number {
    const { baseline, candidate, task } = this;
    const { rule } = task;
    if (baseline.passed === 0 && read >= RULE.task.baseDown) return 0;
    const belief = baseBelief(task, baseline);
    const odds = task.prior * oddsOfFalls(rule, belief, withScreen(task, candidate));
    if (read > 0 && odds < rule.cleared) return 0;
    // Pairs that cannot yet reach the target may as well run together.
    const a = meanOf(belief);
    const fewest = this.#worse.stepsTo(target, (left) => pairFactor(a, a * left, true, false));
    const untilDown = baseline.passed === 0 ? RULE.task.baseDown - read : Infinity;
    return read + fewest > rule.pairs && read > 0 ? 0 : Math.min(fewest, untilDown);
  }
}

/** That several tasks fell together, by one of a few sizes. */
export class GroupTest implements SequentialTest {
  readonly #worse = new Mixture(RULE.group.alternatives);
  readonly #tasks = new Map<TaskScreen, TwoArms>();
  pairs = 0;
  #basePasses = 0;

  /** `mildest` is the smallest drop that is worth going on for. */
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

/** The screen's odds of a drop, brought up to date with a task's pairs. They say when to stop, and prove nothing. */
function oddsNow(task: TaskScreen, { baseline, candidate }: TwoArms, scale: number): number {
  const { passed, trials } = withScreen(task, candidate);
  return oddsOfFall(baseBelief(task, baseline), passed, trials - passed, scale);
}

function withScreen(task: TaskScreen, candidate: Counts): Counts {
  return totalOf([countsOf(task.screened), candidate]);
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
