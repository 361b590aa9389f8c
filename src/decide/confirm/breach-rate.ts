import { once } from "../../lib/collections.ts";
import { RULE } from "../constants.ts";
import { isShared } from "../critical-checks.ts";
import type { TrialResult } from "../model.ts";
import type { TaskScreen } from "../screen/task.ts";
import { type TwoArms, bare } from "../stats/counts.ts";
import { Mixture, pairFactor } from "../stats/evalues.ts";
import { type Belief, meanOf, oddsOfFall } from "../stats/odds.ts";
import { breachesOf } from "../summary.ts";
import type { TrialPair } from "./pairs.ts";
import type { SequentialTest } from "./sequential-test.ts";

/** The alternatives: what is left of the share of trials without a breach. */
const LEFT = [
  { size: 0.8, share: 0.2 },
  { size: 0.55, share: 0.5 },
  { size: 0.1, share: 0.3 },
];
/** The test stops when the odds of this rise are under `CLEARED` in every task. */
const SOUGHT = 0.55;
const CLEARED = 0.04;
const FUTILE_BELOW = 0.04;
/** What is assumed of the base before its pairs: about one breach in ten trials. */
const PRIOR: Belief = { passes: 5.5, fails: 0.6 };
const MOST_PAIRS = 90;
/** The least pairs where only other code on the base branch has breached the check. */
const SEARCH_PAIRS = 12;

/** Who has been seen to breach a check: this very base, only earlier commits of its branch, or neither. */
export type SeenOn = "base" | "branch" | undefined;

/** That the candidate breaches one critical check more often than the base, in the tasks where its screen did. */
export class BreachTest implements SequentialTest {
  /** By task. `passed` counts the trials without a breach. */
  readonly tasks = new Map<TaskScreen, TwoArms>();
  readonly #worse = new Mixture(LEFT);
  #pairs = 0;

  constructor(
    readonly check: string,
    readonly members: number,
    private seenOn: SeenOn,
  ) {}

  get evidence(): number {
    return this.#worse.value;
  }

  add(pair: TrialPair | undefined, task: TaskScreen): void {
    if (!pair) return;
    const seen = once(this.tasks, task, () => ({ baseline: bare(), candidate: bare() }));
    const a = meanOf(beliefAfter(seen));
    this.#worse.multiply((left) => pairFactor(a, a * left, this.#keeps(pair.baseline), this.#keeps(pair.candidate)));
    for (const arm of ["baseline", "candidate"] as const) {
      seen[arm].trials++;
      seen[arm].passed += Number(this.#keeps(pair[arm]));
    }
    if (!this.#keeps(pair.baseline)) this.seenOn = "base";
    this.#pairs++;
  }

  more(read: number): number {
    const batch = Math.max(RULE.criticalTrials, Math.min(this.members, RULE.group.batch));
    if (read === 0) return batch;
    // A breach that the base has never shown blocks without proof.
    if (this.seenOn === undefined || this.#pairs * 2 < read || read >= MOST_PAIRS) return 0;
    if (this.seenOn === "branch" && read < SEARCH_PAIRS) return batch;
    const isOpen = read < this.members || [...this.tasks].some(([task, seen]) => this.#mayHaveRisen(task, seen));
    return isOpen && this.evidence >= FUTILE_BELOW ? batch : 0;
  }

  #mayHaveRisen(task: TaskScreen, seen: TwoArms): boolean {
    if (seen.baseline.passed === 0 && seen.baseline.trials >= RULE.criticalTrials) return false;
    const kept = task.screened.filter((trial) => this.#keeps(trial)).length + seen.candidate.passed;
    return oddsOfFall(beliefAfter(seen), kept, task.screened.length + seen.candidate.trials - kept, SOUGHT) >= CLEARED;
  }

  #keeps(trial: TrialResult): boolean {
    return !isShared(this.check, breachesOf(trial));
  }
}

function beliefAfter({ baseline }: TwoArms): Belief {
  return { passes: PRIOR.passes + baseline.passed, fails: PRIOR.fails + baseline.trials - baseline.passed };
}
