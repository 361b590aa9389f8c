import { known } from "../../lib/collections.ts";
import { RULE } from "../constants.ts";
import { lostChecks, scoreOf } from "../scores.ts";
import type { TaskScreen } from "../screen/task.ts";
import { Mixture, excessFactor } from "../stats/evalues.ts";
import { standardError } from "../stats/intervals.ts";
import { mean, sum } from "../stats/sums.ts";
import type { TrialPair } from "./pairs.ts";
import type { SequentialTest } from "./sequential-test.ts";

const STAKES = [
  { size: 0.5, share: 0.15 },
  { size: 0.95, share: 0.85 },
];
/** A mean drop under this could not be proven within `MOST_PAIRS`. */
const LEAST_FALL = 0.05;
const MOST_PAIRS = 128;
/** In standard errors: how clear a broad drop must be in the screen, and how much doubt keeps its pairs going. */
const MARGIN = { screen: 2, pairs: 1 };

/** That the mean score fell, in one task or across several. */
export class ScoreTest implements SequentialTest {
  readonly pairs: { baseline: number; candidate: number; trials: TrialPair }[] = [];
  readonly tasks = new Set<TaskScreen>();
  readonly #lower = new Mixture(STAKES);

  get evidence(): number {
    return this.#lower.value;
  }

  get lostChecks(): string[] {
    const trials = this.pairs.map((pair) => pair.trials);
    return lostChecks(
      trials.map(({ baseline }) => baseline),
      trials.map(({ candidate }) => candidate),
    );
  }

  scores(arm: keyof TrialPair): number[] {
    return this.pairs.map((pair) => pair[arm]);
  }

  mean(arm: keyof TrialPair): number {
    return mean(this.scores(arm)) ?? 0;
  }

  /** The fewest pairs that could reach the target, with a drop of this size in each. */
  pairsTo(target: number, fall: number): number {
    return this.#lower.stepsTo(target, (stake) => excessFactor(stake, fall));
  }

  add(trials: TrialPair | undefined, task: TaskScreen): void {
    const [baseline, candidate] = trials ? [scoreOf(trials.baseline), scoreOf(trials.candidate)] : [];
    if (!trials || baseline === undefined || candidate === undefined) return;
    this.#lower.multiply((stake) => excessFactor(stake, baseline - candidate));
    this.pairs.push({ baseline, candidate, trials });
    this.tasks.add(task);
  }

  more(read: number): number {
    return read === 0 || (read < MOST_PAIRS && this.pairs.length * 2 >= read && this.mayHaveFallen)
      ? RULE.group.batch
      : 0;
  }

  get mayHaveFallen(): boolean {
    const falls = this.pairs.map(({ baseline, candidate }) => baseline - candidate);
    return falls.length > 0 && sum(falls) / falls.length + MARGIN.pairs * standardError(falls) >= LEAST_FALL;
  }
}

/** The tasks with scores, if their screens are lower on the whole. Clear suspects have their own tests. */
export function tasksWithLowerScores(tasks: readonly TaskScreen[]): TaskScreen[][] {
  const scored = tasks.filter((task) => task.scored && !task.task.replayed && (!task.suspect || task.mild));
  const falls = scored.flatMap(({ base, screened }) => {
    const now = mean(known(screened.map(scoreOf)));
    return now === null ? [] : [base!.score! - now];
  });
  if (falls.length < RULE.group.fewest) return [];
  const fall = sum(falls) / falls.length;
  return fall >= Math.max(LEAST_FALL, MARGIN.screen * standardError(falls)) ? [scored] : [];
}
