import { groupBy } from "../lib/collections.ts";
import type { Attempt, Counts, LogEntry, TrialKey, TrialResult } from "./model.ts";
import { countsOf } from "./stats/counts.ts";

export interface Spent {
  /** Attempts, so retries count. */
  trials: number;
  /** Agents, and judges that have a price. Null where an agent's cost is unknown. */
  costUsd: number | null;
}

/** Passes and trials of one arm, by task. Errors are neither, and a task with nothing else is left out. */
export function countsByTask(log: readonly LogEntry[], arm: string, { plannedOnly = false } = {}): Map<string, Counts> {
  const counted = outcomesOf(log).filter((trial) => trial.arm === arm && (trial.planned || !plannedOnly));
  return new Map([...groupBy(counted, ({ task }) => task)].map(([task, trials]) => [task, countsOf(trials)]));
}

export function spentOf(log: readonly LogEntry[]): Spent {
  const attempts = attemptsOf(log);
  let costUsd: number | null = 0;
  for (const attempt of attempts) {
    const cost = knownCostOf(attempt);
    if (cost !== null && costUsd !== null) costUsd += cost;
    // An attempt that the provider refused reports no cost, and must not hide what the others cost.
    else if (attempt.outcome !== "error") costUsd = null;
  }
  const nothingKnown = attempts.length > 0 && attempts.every((attempt) => knownCostOf(attempt) === null);
  return { trials: attempts.length, costUsd: nothingKnown ? null : costUsd };
}

/** What one attempt cost, with its judge and its simulated user. */
export function costOf({ costUsd, judgeCostUsd = 0, userCostUsd = 0 }: TrialResult): number | null {
  const cost = (costUsd ?? Number.NaN) + (judgeCostUsd ?? Number.NaN) + (userCostUsd ?? Number.NaN);
  return cost >= 0 && Number.isFinite(cost) ? cost : null;
}

/** The same, less a judge or a user that has no price. */
export function knownCostOf(attempt: TrialResult): number | null {
  return costOf({ ...attempt, judgeCostUsd: attempt.judgeCostUsd ?? 0, userCostUsd: attempt.userCostUsd ?? 0 });
}

/** One attempt for each trial that has an outcome. Where a split pair was run again, the later attempt counts. */
export function outcomesOf<Result extends TrialResult>(log: readonly LogEntry<Result>[]): Attempt<Result>[] {
  const trials = new Map<string, Attempt<Result>>();
  for (const attempt of attemptsOf(log)) {
    if (attempt.outcome !== "error") trials.set(trialIdOf(attempt), attempt);
  }
  return [...trials.values()];
}

/** One attempt for each trial that ended with no outcome. */
export function lostOf<Result extends TrialResult>(attempts: readonly Attempt<Result>[]): Attempt<Result>[] {
  const lost = new Map(attempts.filter((each) => each.outcome === "error").map((each) => [trialIdOf(each), each]));
  for (const each of attempts) if (each.outcome !== "error") lost.delete(trialIdOf(each));
  return [...lost.values()];
}

/** The same for every attempt at one trial. */
export function trialIdOf({ task, arm, index }: Pick<TrialKey, "task" | "arm" | "index">): string {
  return `${index}\n${arm.length}\n${arm}${task}`;
}

export function attemptsOf<Result extends TrialResult>(log: readonly LogEntry<Result>[]): Attempt<Result>[] {
  return log.filter((entry): entry is Attempt<Result> => "outcome" in entry);
}
