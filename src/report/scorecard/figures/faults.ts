import { countsOf } from "../../../decide/stats/counts.ts";
import { sum } from "../../../decide/stats/sums.ts";
import { groupBy } from "../../../lib/collections.ts";
import type { TrialRecord } from "../../../results/model.ts";
import type { FaultsMet } from "../model.ts";

/** For each of these arms that ran a task with faults. */
export function faultsMetBy(arms: string[], outcomes: TrialRecord[]): FaultsMet[] {
  return arms.flatMap((arm) => {
    const trials = outcomes.filter((trial) => trial.arm === arm && trial.faultsFired !== undefined);
    if (trials.length === 0) return [];
    const met = (trial: TrialRecord): boolean => trial.faultsFired! > 0;
    return {
      arm,
      fired: sum(trials.map(({ faultsFired }) => faultsFired!)),
      trials: trials.length,
      met: countsOf(trials.filter(met)),
      untested: [...groupBy(trials, ({ task }) => task)].flatMap(([task, own]) => (own.some(met) ? [] : task)),
    };
  });
}
