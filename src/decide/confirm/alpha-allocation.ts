import { RULE, scaleOf } from "../constants.ts";
import { type Policy, hasBudget } from "../policy.ts";
import type { TaskScreen } from "../screen/task.ts";
import { oddsOfFall } from "../stats/odds.ts";
import { sum } from "../stats/sums.ts";
import type { EfficiencyTest } from "./efficiency.ts";
import type { ErrorsTest } from "./errors.ts";
import type { PairReader } from "./pairs.ts";
import type { FloorTest, GroupTest, TaskTest } from "./pass-rates.ts";
import type { Confirmation } from "./sequential-test.ts";

export interface Confirmations {
  task: Confirmation<TaskTest>[];
  suite: Confirmation<GroupTest>[];
  floor: Confirmation<FloorTest>[];
  efficiency: Confirmation<EfficiencyTest>[];
  errors: Confirmation<ErrorsTest>[];
}

interface Goal {
  confirmation: Confirmation<TaskTest>;
  evidence: number;
}

/** Odds beyond this are all alike, and must not overflow. */
const HIGHEST_ODDS = 1e6;

/**
 * Divides alpha between the tests, by weights that only the screen decides and that sum to 1: that is the ceiling on
 * false blocks. Every test runs to its own end, so that a proof in one hides nothing in another.
 */
export function advanceConfirmations(
  confirmations: Confirmations,
  { tasks, pairs, screened }: { tasks: readonly TaskScreen[]; pairs: PairReader; screened: boolean },
  { alpha, budget }: Policy,
): void {
  const threshold = 1 / (alpha * RULE.spend);
  for (const confirmation of confirmations.task) confirmation.advance(pairs, threshold);
  const budgeted = hasBudget(budget);
  // A budget may end before the screen does, so there the alpha that is held back lets suspects prove themselves early.
  const early = budgeted
    ? proveEarly(confirmations.task, tasks, pairs, threshold, 1 / (alpha * (1 - RULE.spend)))
    : new Set();
  let blocked = early.size > 0;

  const kinds = (Object.keys(confirmations) as (keyof Confirmations)[]).filter(
    (kind) => screened && confirmations[kind].length > 0,
  );
  const shares = sum(kinds.map((kind) => RULE.shares[kind]));
  for (const kind of kinds) {
    const target = (threshold * shares) / RULE.shares[kind];
    if (kind === "task") {
      const goals = goalsOf(confirmations.task, target).filter(({ confirmation }) => !early.has(confirmation));
      if (budgeted ? reachAlone(goals, pairs, threshold).length > 0 : reachTogether(goals, pairs, threshold))
        blocked = true;
      continue;
    }
    for (const confirmation of confirmations[kind]) {
      confirmation.advance(pairs, target * confirmations[kind].length);
      confirmation.proven = confirmation.test.evidence >= target * confirmations[kind].length;
      blocked ||= confirmation.proven;
    }
  }
  for (const confirmation of confirmations.task)
    confirmation.proven = blocked && confirmation.test.evidence >= threshold;
}

/** The evidence with which a task blocks alone: `target` over its weight among the suspects. */
function goalsOf(confirmations: readonly Confirmation<TaskTest>[], target: number): Goal[] {
  const total = sum(confirmations.map(({ test }) => weightOf(test.task.odds)));
  return confirmations.map((confirmation) => ({
    confirmation,
    evidence: (target * total) / weightOf(confirmation.test.task.odds),
  }));
}

/** Its weights need only each task's first trial. Returns the tests that are proven. */
function proveEarly(
  confirmations: readonly Confirmation<TaskTest>[],
  tasks: readonly TaskScreen[],
  pairs: PairReader,
  threshold: number,
  target: number,
): Set<unknown> {
  if (!tasks.every((task) => task.firstOutcomes(1))) return new Set();
  const firstWeight = ({ guarded, seen, belief, drop }: TaskScreen): number =>
    guarded && seen[0]?.outcome === "fail" ? weightOf(oddsOfFall(belief, 0, 1, scaleOf(drop))) : 0;
  const total = sum(tasks.map(firstWeight));
  const goals = confirmations
    .filter(({ test }) => firstWeight(test.task) > 0)
    .map((confirmation) => ({ confirmation, evidence: (target * total) / firstWeight(confirmation.test.task) }));
  return new Set(reachAlone(goals, pairs, threshold));
}

/** Takes each test that has reached `threshold` on to its own goal, and returns those that get there. */
function reachAlone(goals: readonly Goal[], pairs: PairReader, threshold: number): Confirmation<TaskTest>[] {
  for (const { confirmation, evidence } of goals)
    if (confirmation.test.evidence >= threshold) confirmation.advance(pairs, evidence);
  return goals
    .filter(({ confirmation, evidence }) => confirmation.test.evidence >= evidence)
    .map(({ confirmation }) => confirmation);
}

/** No two tasks share a pair, so once all have stopped, the weighted mean of their e-values is an e-value too. */
function reachTogether(goals: readonly Goal[], pairs: PairReader, threshold: number): boolean {
  const stopped = (): boolean => goals.every(({ confirmation }) => !confirmation.waiting);
  const reached = (): boolean =>
    sum(goals.map(({ confirmation, evidence }) => confirmation.test.evidence / evidence)) >= 1;
  if (stopped() && !reached()) reachAlone(goals, pairs, threshold);
  return stopped() && reached();
}

function weightOf(odds: number): number {
  return Math.sqrt(Math.min(odds, HIGHEST_ODDS));
}
