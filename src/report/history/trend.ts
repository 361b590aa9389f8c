import type { Counts } from "../../decide/model.ts";
import { totalOf } from "../../decide/stats/counts.ts";
import { mean } from "../../decide/stats/sums.ts";
import { known } from "../../lib/collections.ts";
import { meanOver } from "../../store/baseline.ts";
import type { StoredArm, StoredTask } from "../../store/format.ts";
import { TREND_RUNS } from "./model.ts";

/** One task's recent runs that had trials, oldest first. */
export type TaskWindow = StoredTask[];

/** A task's window starts again where it broke, was fixed or was accepted. */
export class TaskWindows {
  readonly #windows = new Map<string, { since: string | null; runs: TaskWindow }>();

  /** Adds a run, and gives the window of each of its tasks. */
  add({ tasks }: StoredArm): TaskWindow[] {
    return tasks.map((task) => {
      const { id, since, planned } = task;
      const before = this.#windows.get(id);
      const earlier = before?.since === since ? before.runs : [];
      const runs = planned.trials > 0 ? [...earlier, task].slice(-TREND_RUNS) : earlier;
      this.#windows.set(id, { since, runs });
      return runs;
    });
  }
}

export function plannedIn(window: TaskWindow): Counts {
  return totalOf(window.map(({ planned }) => planned));
}

/** The mean over the tasks that have trials. Null if any of them has no score. */
export function meanScore(windows: readonly TaskWindow[]): number | null {
  const scores = windows.filter((window) => window.length > 0).map((window) => meanOver(window, ({ score }) => score));
  return scores.includes(null) ? null : mean(known(scores));
}
