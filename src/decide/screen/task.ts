import { known } from "../../lib/collections.ts";
import { PRIORITY, RULE } from "../constants.ts";
import { leastTrials } from "../critical-checks.ts";
import { type TaskRule, oddsOfFalls, priorOdds, taskRuleOf } from "../falls.ts";
import { isGuarded } from "../guarded.ts";
import type { Attempt, Counts, GateTask, Stored } from "../model.ts";
import type { PlannedTrial } from "../planned-trial.ts";
import { guardsScore, oddsOfLowerScore, scoreOf } from "../scores.ts";
import { ofThisBase } from "../stale.ts";
import { bare, countsOf, rateOf } from "../stats/counts.ts";
import { type Belief, beliefOf, chanceOfPasses } from "../stats/odds.ts";
import type { TrialLog } from "../trial-log.ts";
import { replaysOf, warmUpOf } from "./warm-up.ts";

/**
 * One task's screen, as far as the log goes. The candidate's trials are numbered from 0 and its pairs follow them.
 * How many there are depends on their outcomes in that order, and only ever grows as the log does.
 */
export class TaskScreen {
  readonly id: string;
  /** The stored trials, or else the warm-up's. Undefined while that runs, or if it erred. */
  readonly base: Stored | undefined;
  readonly belief: Belief;
  /** What its odds of a drop are multiplied by, before they are compared with a threshold. */
  readonly prior: number;
  /** It passes often enough on the base for its failures to prove anything. */
  readonly reliable: boolean;
  /** That, or its score is high enough. */
  readonly guarded: boolean;
  /** Baseline trials before the first pair. */
  readonly warmUp: number;
  readonly warm: boolean;
  /** The candidate's outcomes, up to the first that is missing. */
  readonly seen: Attempt[] = [];
  /** Candidate trials that the verdict needs. */
  length: number;
  readonly rule: TaskRule;
  /** The trials that it takes to clear the task where none fails, if they are asked for together. */
  readonly opening: number = 1;
  /** That the task fell. */
  odds = 1;
  suspect = false;
  /** A trial that the verdict needs still ended in an error after its retries. */
  failed = false;
  readonly #least: number;
  readonly #warmUpNeeded: PlannedTrial[];
  /** The length at which `odds` was last judged. */
  #judged = 0;
  /** What follows opening trials that did not clear it: nothing yet, more trials, or pairs. */
  #next: "wait" | "trials" | "pairs";
  /** It is in doubt, and waits to be told which. */
  #waiting = false;
  /** Of the trials that were last added to `length`. */
  #priority: number = PRIORITY.screen;

  constructor(
    readonly task: GateTask,
    readonly trials: TrialLog,
    readonly drop: number | undefined,
  ) {
    this.rule = taskRuleOf(drop);
    this.#next = drop === undefined ? "wait" : "trials";
    this.id = task.id;
    this.length = this.#least = leastTrials(task);
    const warmUp = warmUpOf(task, trials);
    this.base = warmUp.base;
    this.warmUp = warmUp.count;
    this.warm = warmUp.over;
    this.failed = warmUp.failed;
    this.#warmUpNeeded = warmUp.needed;
    this.belief = beliefOf(bare(this.base));
    this.prior = priorOdds(this.rule, this.belief);
    this.reliable = isGuarded(this.base);
    this.guarded = this.reliable || guardsScore(this.base);
    if (task.replayed) {
      this.length = this.seen.push(...replaysOf(task));
      return;
    }
    if (task.suspect && this.guarded) [this.suspect, this.odds] = [true, RULE.task.suspect];
    for (let trial = this.#trial(0); typeof trial === "object"; trial = this.#trial(this.seen.length)) {
      this.seen.push(trial);
    }
    // One pass cannot rule out a partial drop, so the trials that could are asked for together.
    if (drop === undefined && this.guarded && !this.suspect) this.opening = this.#trialsToClear(0);
    this.length = Math.max(this.length, this.opening);
    this.extendTo(1);
  }

  /** The outcomes that the screen uses. */
  get screened(): Attempt[] {
    return this.seen.slice(0, this.length);
  }

  /** Its scores say more than its passes. */
  get scored(): boolean {
    return this.#isScoredAfter(this.length);
  }

  /** A suspect that still passes too often to stand out from a broad drop. */
  get mild(): boolean {
    if (this.drop !== undefined || !this.suspect || this.task.suspect) return false;
    return (
      rateOf(countsOf(this.screened)) > RULE.mixture.mild || (this.#next === "pairs" && this.odds < RULE.task.suspect)
    );
  }

  /** Every trial that the verdict needs so far has ended. */
  get settled(): boolean {
    return this.warm && !this.#waiting && this.#ended(this.length);
  }

  /** The index of the candidate's first pair, once the trials before it have ended. */
  get pairsFrom(): number | undefined {
    const end = Math.max(this.length, this.#improvementLength());
    return this.warm && this.#ended(end) ? end : undefined;
  }

  /** The critical checks that this very base is known to breach. */
  get baseBreaches(): string[] {
    const { stored } = this.task;
    return [...((stored && ofThisBase(stored).breached) ?? []), ...this.trials.breaches(this.id, "baseline")];
  }

  /** Some trial of this very base is known, stored or fresh. */
  get knowsBase(): boolean {
    return this.base !== undefined && ofThisBase(this.base).trials > 0;
  }

  get improved(): boolean {
    const needed = this.#passesToImprove();
    return needed > 0 && this.#opensWithPasses(needed);
  }

  /** Once the opening trials of all tasks have shown whether the suite fell as a whole. */
  goOnWith(next: "trials" | "pairs"): void {
    if (this.#next !== "wait") return;
    [this.#next, this.#waiting, this.#judged] = [next, false, 0];
    this.extendTo(1);
  }

  /** Follows the task's own odds, and keeps a task that they clear going until it has had `rounds` trials. */
  extendTo(rounds: number): void {
    if (this.task.replayed) return;
    while (this.base && !this.suspect && this.length <= this.seen.length) {
      const own = this.#judged < this.length ? this.#judge() : 0;
      if (own > 0 && this.#next === "pairs") this.suspect = true;
      if (this.#next === "wait") {
        this.#waiting ||= own > 0;
        return;
      }
      if (this.suspect || (own === 0 && this.length >= rounds)) return;
      this.length += own || 1;
      this.#priority = own > 0 ? PRIORITY.screen : PRIORITY.rounds;
    }
    if (this.#trial(this.seen.length) === "error" && this.seen.length < this.length) this.failed = true;
  }

  /** Its first `rounds` outcomes, or all of them if its screen has stopped short. Undefined until they are in. */
  firstOutcomes(rounds: number): Counts | undefined {
    const count = Math.min(rounds, this.length);
    return this.warm && this.#ended(count) ? countsOf(this.seen.slice(0, count)) : undefined;
  }

  neededTrials(): PlannedTrial[] {
    const needed = [...this.#warmUpNeeded];
    const end = Math.max(this.length, this.#improvementLength());
    for (let index = this.seen.length; index < end; index++) {
      if (this.#trial(index)) continue;
      const isFirst = index < this.#least;
      // Where the base ran because the first trial failed, so did the rest of the opening.
      const planned = isFirst || (index < this.opening && (this.warmUp === 0 || !this.task.stored));
      const priority = isFirst ? PRIORITY.first : index < this.length ? this.#priority : PRIORITY.improvement;
      needed.push({ task: this.id, arm: "candidate", index, phase: "screen", planned, priority });
    }
    return needed;
  }

  /** Returns how many more trials the odds call for. */
  #judge(): number {
    this.#judged = this.length;
    if (!this.guarded) return 0;
    const isOver = this.length >= this.rule.trials;
    this.odds = this.#oddsAfter(this.length)(0);
    this.suspect = this.odds >= (isOver ? this.rule.suspectAtEnd : RULE.task.suspect);
    return this.suspect || isOver || this.odds < this.rule.clear ? 0 : this.#trialsToClear(this.length);
  }

  /** It is most likely fine, so ask at once for as many good trials as would clear it. */
  #trialsToClear(read: number): number {
    const oddsWith = this.#oddsAfter(read);
    let more = 1;
    while (read + more < this.rule.trials && oddsWith(more) >= this.rule.clear) more++;
    return more;
  }

  /** The odds of a drop after its first `read` trials and `good` more that go well. */
  #oddsAfter(read: number): (good: number) => number {
    const seen = this.seen.slice(0, read);
    const { passed, trials } = countsOf(seen);
    const byPasses = (good: number): number =>
      this.reliable
        ? this.prior * oddsOfFalls(this.rule, this.belief, { passed: passed + good, trials: trials + good })
        : 0;
    if (!this.#isScoredAfter(read)) return byPasses;
    const [usual, stored] = [this.base!.score!, this.base!.trials];
    return (good) => {
      const scores = [...known(seen.map(scoreOf)), ...Array.from({ length: good }, () => usual)];
      return Math.max(byPasses(good), oddsOfLowerScore(this.rule, { total: usual * stored, trials: stored }, scores));
    };
  }

  /** A task whose stored trials all have full marks can still lose some while it passes. */
  #isScoredAfter(read: number): boolean {
    if (!this.guarded || this.base?.score == null) return false;
    const isPartPass = ({ outcome, score }: Attempt): boolean => outcome === "pass" && (score ?? 1) < 1;
    return guardsScore(this.base) || this.seen.slice(0, read).some(isPartPass);
  }

  #improvementLength(): number {
    const needed = this.#opensWithPasses(1) ? this.#passesToImprove() : 0;
    return this.#opensWithPasses(RULE.improved.fewest) ? needed : Math.min(needed, RULE.improved.fewest);
  }

  #passesToImprove(): number {
    if (this.reliable || !this.base || this.task.replayed) return 0;
    const { fewest, most, chance } = RULE.improved;
    for (let count = fewest; count <= most; count++) if (chanceOfPasses(this.belief, count) <= chance) return count;
    return 0;
  }

  #opensWithPasses(count: number): boolean {
    for (let index = 0; index < count; index++) if (this.seen[index]?.outcome !== "pass") return false;
    return true;
  }

  #ended(count: number): boolean {
    for (let index = this.seen.length; index < count; index++) if (!this.#trial(index)) return false;
    return true;
  }

  #trial(index: number): Attempt | "error" | undefined {
    const trial = this.trials.get(this.id, "candidate", index);
    // Where errors cut a screen short before a resume, pairs may have taken the places that it now needs.
    return typeof trial === "object" && trial.phase !== "screen" ? undefined : trial;
  }
}
