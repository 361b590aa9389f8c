import type { Attempt, GateTask } from "../decide/model.ts";
import { type PlannedTrial, slotsOf } from "../decide/planner.ts";

/** The trials that wait for a slot: longest first, so that no long one is left to run alone at the end. */
export class TrialQueue {
  /** The next to start is last. */
  wants: PlannedTrial[] = [];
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

  replace(wants: PlannedTrial[]): void {
    // A task of unknown length might be the longest.
    const length = (want: PlannedTrial): number => this.#seconds.get(want.task) ?? Number.MAX_VALUE;
    const rank = (want: PlannedTrial): number => (this.byPriority ? (want.priority ?? 0) : 0);
    this.wants = wants.sort((a, b) => rank(b) - rank(a) || length(b) - length(a)).reverse();
    this.size = wants.reduce((total, want) => total + slotsOf(want).length, 0);
  }

  peek(): PlannedTrial | undefined {
    return this.wants.at(-1);
  }

  take(): void {
    const want = this.wants.pop();
    if (want) this.size -= slotsOf(want).length;
  }
}
