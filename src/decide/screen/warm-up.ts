import { PRIORITY, RULE } from "../constants.ts";
import { isGuarded } from "../guarded.ts";
import type { Attempt, GateTask, Stored } from "../model.ts";
import type { PlannedTrial } from "../planned-trial.ts";
import { isLowOnOtherCode } from "../stale.ts";
import { summarise } from "../summary.ts";
import type { TrialLog } from "../trial-log.ts";
import { readRange } from "../trial-range.ts";

export const WARM_UP = "warm-up";

/** The base's trials that the screen compares a task's candidate trials with. */
export interface WarmUp {
  /** The stored trials, or else this run's. Undefined while those run, or if they erred. */
  base: Stored | undefined;
  /** Baseline trials before the first pair. */
  count: number;
  needed: PlannedTrial[];
  over: boolean;
  failed: boolean;
}

/** The replays that cleared a task, as the screen reads them. They are in no log. */
export function replaysOf({ id, replayed = [] }: GateTask): Attempt[] {
  const key = { task: id, arm: "candidate", phase: "replay", attempt: 0, seed: 0, planned: false };
  return replayed.map((result, index) => ({ ...key, index, ...result }));
}

/** The base runs first where nothing is stored, and where a low rate from the store would excuse a failure. */
export function warmUpOf({ id, stored, replayed }: GateTask, trials: TrialLog): WarmUp {
  const run = (count: number, planned: boolean): WarmUp & { failedChecks: boolean } => {
    const range = { task: id, arm: "baseline", phase: WARM_UP, planned, priority: PRIORITY.first, from: 0, count };
    const { done, needed, failed } = readRange(trials, range);
    const base = done.length === count ? summarise(done) : undefined;
    const failedChecks = done.every(({ outcome, cause }) => outcome === "fail" && !cause);
    return { base, count, needed, over: needed.length === 0, failed, failedChecks };
  };
  if (replayed)
    return {
      base: stored?.trials ? stored : summarise(replaysOf({ id, replayed })),
      count: 0,
      needed: [],
      over: true,
      failed: false,
    };
  if (!stored?.trials) return run(RULE.warmUp, true);

  const asStored = { base: stored, count: 0, needed: [], over: true, failed: false };
  if (!stored.onBase || isGuarded(stored)) return asStored;
  const first = trials.get(id, "candidate", 0);
  if (!first) return { ...asStored, base: undefined, over: false };
  if (first === "error" || first.outcome === "pass") return asStored;
  if (!isLowOnOtherCode(stored)) {
    // The machine may have lacked something when this base was recorded. One failure today confirms the rate.
    for (let count = 1; count <= RULE.stillLow; count++) {
      const sofar = run(count, false);
      if (!sofar.base) return sofar;
      if (sofar.base.passed < count) return { ...sofar, base: stored };
    }
    return run(RULE.warmUp, false);
  }
  const opening = run(RULE.stillLow, false);
  return opening.base && !opening.failedChecks ? run(RULE.warmUp, false) : opening;
}
