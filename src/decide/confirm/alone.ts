import { PRIORITY, RULE } from "../constants.ts";
import type { Counts } from "../model.ts";
import type { PlannedTrial } from "../planned-trial.ts";
import type { TaskScreen } from "../screen/task.ts";
import { type TwoArms, bare, countsOf } from "../stats/counts.ts";
import { readRange } from "../trial-range.ts";
import type { PairReader } from "./pairs.ts";

export const ALONE = "alone";

/** A task that never passed in the screen and that its pairs did not block, run again with one arm at a time. */
export interface AloneCheck extends TwoArms {
  task: TaskScreen;
  needed: PlannedTrial[];
  /** One of its trials still ended in an error after its retries. */
  failed: boolean;
  /** It fails without the base beside it, and the base does not. */
  contradicts: boolean;
}

/**
 * Pairs can hide a break: the arms may share a port or a file, or an outage may hit both. So the arms take turns, all
 * tasks together, until the candidate passes or the base fails too. It must start only once every pair has ended.
 */
export function checkAlone(tasks: readonly TaskScreen[], pairs: PairReader, alpha: number): AloneCheck[] {
  const checks = tasks.map((task): AloneCheck => ({
    task,
    baseline: bare(),
    candidate: bare(),
    needed: [],
    failed: false,
    contradicts: false,
  }));
  const { turns, baseFailures, share } = RULE.alone;
  const isOpen = ({ failed, baseline, candidate }: AloneCheck): boolean =>
    !failed && candidate.passed === 0 && baseline.trials - baseline.passed <= baseFailures;
  for (const count of turns) {
    for (const arm of ["candidate", "baseline"] as const) {
      for (const check of checks.filter(isOpen)) {
        const { task } = check;
        const from = (arm === "baseline" ? task.warmUp : (task.pairsFrom ?? 0)) + pairs.countOf(task);
        const range = { task: task.id, arm, phase: ALONE, planned: false, priority: PRIORITY.task, from, count };
        const { done, needed, failed } = readRange(task.trials, range);
        Object.assign(check, { [arm]: countsOf(done), needed, failed });
      }
      if (checks.some(({ needed }) => needed.length > 0)) return checks;
    }
  }
  for (const check of checks.filter(isOpen))
    check.contradicts = chanceOfSplit(check.baseline, check.candidate) <= alpha * share;
  return checks;
}

/** The chance that every pass belongs to the base if the arms are alike: Fisher's test where the candidate has none. */
function chanceOfSplit(baseline: Counts, candidate: Counts): number {
  let chance = 1;
  for (let pass = 0; pass < baseline.passed; pass++)
    chance *= (baseline.trials - pass) / (baseline.trials + candidate.trials - pass);
  return chance;
}
