import type { Attempt, GateTask } from "../decide/model.ts";
import { type PlannedTrial, slotsOf } from "../decide/planned-trial.ts";

/** The trials that wait for a slot: longest first, so that no long one is left to run alone at the end. */
export class TrialQueue {
  /** The next to start is last. */
  trials: PlannedTrial[] = [];
  /** Trials, where a pair is two. */
  size = 0;
  readonly #seconds = new Map<string, number>();

  /** With `byPriority`, for runs that a budget may cut short, what matters most comes before what is longest. */
  constructor(
    tasks: readonly GateTask[],
    readonly byPriority: boolean,
  ) {
    for (const { id, stored } of tasks) if (stored?.seconds != null) this.#seconds.set(id, stored.seconds);
  }

  learn({ task, outcome, seconds }: Attempt): void {
    if (outcome !== "error" && seconds != null)
      this.#seconds.set(task, ((this.#seconds.get(task) ?? seconds) + seconds) / 2);
  }

  replace(trials: PlannedTrial[]): void {
    // A task of unknown length might be the longest.
    const length = (trial: PlannedTrial): number => this.#seconds.get(trial.task) ?? Number.MAX_VALUE;
    const rank = (trial: PlannedTrial): number => (this.byPriority ? (trial.priority ?? 0) : 0);
    this.trials = trials.sort((a, b) => rank(b) - rank(a) || length(b) - length(a)).reverse();
    this.size = trials.reduce((total, trial) => total + slotsOf(trial).length, 0);
  }

  peek(): PlannedTrial | undefined {
    return this.trials.at(-1);
  }

  take(): void {
    const trial = this.trials.pop();
    if (trial) this.size -= slotsOf(trial).length;
  }
}
