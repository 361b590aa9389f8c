import { groupBy } from "../lib/collections.ts";
import { countsByTask, outcomesOf } from "./attempts.ts";
import { covers, floorName } from "./floors.ts";
import type { GateTask, LogEntry } from "./model.ts";
import type { Policy } from "./policy.ts";
import { bare } from "./stats/counts.ts";
import { lowerBound, meanRate } from "./stats/intervals.ts";
import { UNNAMED, appliedChecks } from "./summary.ts";
import { TrialLog } from "./trial-log.ts";

export interface Certificate {
  arm: string;
  /** The floor in words: `tag api ≥ 90%`. */
  floor: string;
  passRate: number | null;
  lowerBound: number | null;
  met: boolean;
  /** Further trials per task that would clear it at the rate seen. Null where none would. */
  moreTrials: number | null;
  /** The critical checks that the arm breached in any task. With one of these, no floor is certified. */
  breaches?: { task: string; check: string }[];
  /** For each critical check, the most often that it can be breached, with confidence 1 − alpha. */
  breachRates?: BreachRate[];
}

export interface BreachRate {
  /** Empty where only holdout tasks have it. */
  check: string;
  breaches: number;
  trials: number;
  upperBound: number;
}

const MOST_TRIALS = 10_000;

/** For each floor, whether the arm's pass rate is shown to meet it, with confidence 1 − alpha. */
export function certify(
  tasks: readonly (GateTask & { holdout?: boolean })[],
  log: readonly LogEntry[],
  arm: string,
  policy: Policy,
): Certificate[] {
  const byTask = countsByTask(log, arm, { plannedOnly: true });
  const logged = new TrialLog(log);
  const breaches = tasks.flatMap(({ id }) => logged.breaches(id, arm).map((check) => ({ task: id, check })));
  const holdouts = new Set(tasks.filter(({ holdout }) => holdout).map(({ id }) => id));
  const breachRates = breachRatesOf(log, arm, holdouts, policy.alpha);
  const certificates = policy.floors.map((floor): Certificate => {
    const counts = tasks.filter((task) => covers(floor, task)).map(({ id }) => bare(byTask.get(id)));
    const passRate = meanRate(counts)?.value ?? null;
    // The bound is exact for equal trials per task, so it counts only as many as every task has had.
    const each = counts.reduce((fewest, { trials }) => Math.min(fewest, trials), Infinity);
    const certificate = { arm, floor: floorName(floor), passRate, ...(breachRates.length > 0 && { breachRates }) };
    if (passRate === null) return { ...certificate, lowerBound: null, met: false, moreTrials: null };

    const boundAt = (trials: number): number =>
      lowerBound({ passed: passRate * trials * counts.length, trials: trials * counts.length }, policy.alpha);
    const clears = (trials: number): boolean => boundAt(trials) >= floor.passRate;
    return {
      ...certificate,
      lowerBound: each === 0 ? null : boundAt(each),
      met: each > 0 && clears(each),
      moreTrials: clears(Math.max(each, MOST_TRIALS)) ? fewest(clears, Math.max(each, 1)) - each : null,
    };
  });
  return breaches.length === 0
    ? certificates
    : certificates.map((certificate) => ({ ...certificate, met: false, moreTrials: null, breaches }));
}

function breachRatesOf(log: readonly LogEntry[], arm: string, holdouts: Set<string>, alpha: number): BreachRate[] {
  const applied = outcomesOf(log)
    .filter((trial) => trial.arm === arm && trial.planned)
    .flatMap((trial) => appliedChecks(trial).map((check) => ({ ...check, task: trial.task })))
    .filter(({ critical }) => critical);
  return [...groupBy(applied, ({ name }) => name)]
    .map(([name, results]) => {
      const [passed, trials] = [results.filter(({ status }) => status === "held").length, results.length];
      const check = results.every(({ task }) => holdouts.has(task)) ? UNNAMED : name;
      return { check, breaches: trials - passed, trials, upperBound: 1 - lowerBound({ passed, trials }, alpha) };
    })
    .sort((a, b) => b.upperBound - a.upperBound || a.check.localeCompare(b.check));
}

function fewest(clears: (trials: number) => boolean, from: number): number {
  let trials = from;
  while (!clears(trials)) trials++;
  return trials;
}
