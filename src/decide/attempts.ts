import { type Estimate, meanRate } from "../stats/intervals.ts";
import type { Attempt, Counts, LogEntry, TrialResult } from "./model.ts";

export interface Spent {
  /** Attempts, so retries count. */
  trials: number;
  /** Agents and judges. Null where a trial's cost is unknown. */
  costUsd: number | null;
}

/** Passes and trials of one arm, by task. Errors are neither, and a task with nothing else is left out. */
export function countsByTask(
  log: readonly LogEntry[],
  arm: string,
  { plannedOnly = false }: { plannedOnly?: boolean } = {},
): Map<string, Counts> {
  const tasks = new Map<string, Counts>();
  for (const trial of outcomesOf(log)) {
    if (trial.arm !== arm || (plannedOnly && !trial.planned)) continue;
    const counts = tasks.get(trial.task) ?? { passed: 0, trials: 0 };
    tasks.set(trial.task, { passed: counts.passed + Number(trial.outcome === "pass"), trials: counts.trials + 1 });
  }
  return tasks;
}

/** Only trials planned before any outcome was seen count: repeating failures and stopping on passes would flatter it. */
export function passRate(log: readonly LogEntry[], arm: string): Estimate | null {
  return meanRate(countsByTask(log, arm, { plannedOnly: true }).values());
}

export function spentOf(log: readonly LogEntry[]): Spent {
  const attempts = attemptsOf(log);
  let costUsd: number | null = 0;
  for (const attempt of attempts) {
    const cost = costOf(attempt);
    if (cost !== null && costUsd !== null) costUsd += cost;
    // An attempt that the provider turned away reports no cost, and must not hide what the others cost.
    else if (attempt.outcome !== "error") costUsd = null;
  }
  const nothingKnown = attempts.length > 0 && attempts.every((attempt) => costOf(attempt) === null);
  return { trials: attempts.length, costUsd: nothingKnown ? null : costUsd };
}

/** What one attempt cost, with its judge. */
export function costOf({ costUsd, judgeCostUsd = 0 }: TrialResult): number | null {
  const cost = (costUsd ?? Number.NaN) + (judgeCostUsd ?? Number.NaN);
  return cost >= 0 && Number.isFinite(cost) ? cost : null;
}

/** One attempt for each trial that has an outcome. Where a split pair was run again, the later attempt stands. */
export function outcomesOf<Result extends TrialResult>(log: readonly LogEntry<Result>[]): Attempt<Result>[] {
  const trials = new Map<string, Attempt<Result>>();
  for (const attempt of attemptsOf(log)) {
    if (attempt.outcome !== "error") trials.set(`${attempt.index}\n${attempt.arm}\n${attempt.task}`, attempt);
  }
  return [...trials.values()];
}

export function attemptsOf<Result extends TrialResult>(log: readonly LogEntry<Result>[]): Attempt<Result>[] {
  return log.filter((entry): entry is Attempt<Result> => "outcome" in entry);
}
