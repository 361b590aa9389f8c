import type { Counts } from "../../decide/model.ts";
import { totalOf } from "../../decide/stats/counts.ts";
import type { StoredArm } from "../../store/format.ts";
import { TREND_RUNS } from "./model.ts";

/** Each task's recent planned trials. A task starts afresh where it broke, was fixed or was accepted. */
export class TaskWindows {
  readonly #windows = new Map<string, { since: string | null; runs: Counts[] }>();

  /** Adds a run, and gives the pooled counts of each of its tasks. */
  add({ tasks }: StoredArm): Counts[] {
    return tasks.map(({ id, since, planned }) => {
      const before = this.#windows.get(id);
      const earlier = before?.since === since ? before.runs : [];
      const runs = planned.trials > 0 ? [...earlier, planned].slice(-TREND_RUNS) : earlier;
      this.#windows.set(id, { since, runs });
      return totalOf(runs);
    });
  }
}
