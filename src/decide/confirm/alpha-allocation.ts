import { RULE } from "../constants.ts";
import { oddsOfFalls } from "../falls.ts";
import { type Policy, hasBudget } from "../policy.ts";
import type { TaskScreen } from "../screen/task.ts";
import { sum } from "../stats/sums.ts";
import type { BreachTest } from "./breach-rate.ts";
import type { LimitTest } from "./efficiency.ts";
import type { ErrorsTest } from "./errors.ts";
import type { PairReader } from "./pairs.ts";
import type { FloorTest, GroupTest, TaskTest } from "./pass-rates.ts";
import type { ScoreTest } from "./scores.ts";
import type { Confirmation } from "./sequential-test.ts";

export interface Confirmations {
  task: Confirmation<TaskTest>[];
  suite: Confirmation<GroupTest>[];
  score: Confirmation<ScoreTest>[];
  floor: Confirmation<FloorTest>[];
  breach: Confirmation<BreachTest>[];
  efficiency: Confirmation<LimitTest>[];
  errors: Confirmation<ErrorsTest>[];
}

interface Screen {
  tasks: readonly TaskScreen[];
  pairs: PairReader;
  screened: boolean;
  /** The suite's screen has not ruled out a broad drop. */
  maybeBroad: boolean;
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
  { tasks, pairs, screened, maybeBroad }: Screen,
  { alpha, budget, drop }: Policy,
): void {
  const { spend } = drop === undefined ? RULE.mixture : RULE;
  const threshold = 1 / (alpha * spend);
  // A broad drop would explain the mild suspects at a fraction of the cost of proving each, so they wait for its test.
  const deferred = confirmations.task.filter(({ test }) => maybeBroad && test.task.mild);
  for (const confirmation of confirmations.task)
    if (!deferred.includes(confirmation)) confirmation.advance(pairs, threshold);
  const budgeted = hasBudget(budget);
  // A budget may end before the screen does, so there the unused share of alpha lets suspects prove themselves early.
  const early = budgeted
    ? proveEarly(confirmations.task, tasks, pairs, threshold, 1 / (alpha * (1 - spend)))
    : new Set();
  let blocked = early.size > 0;

  const kinds = (Object.keys(confirmations) as (keyof Confirmations)[]).filter(
    (kind) => screened && confirmations[kind].length > 0,
  );
  const shareOf = (kind: keyof Confirmations): number =>
    kind === "suite" && deferred.length > 0 ? RULE.mixture.suiteShare : RULE.shares[kind];
  const shares = sum(kinds.map(shareOf));
  const targetOf = (kind: keyof Confirmations): number => (threshold * shares) / shareOf(kind);
  for (const kind of kinds.filter((each) => each !== "task")) {
    const target = targetOf(kind) * confirmations[kind].length;
    for (const confirmation of confirmations[kind]) {
      confirmation.advance(pairs, target);
      confirmation.proven = confirmation.test.evidence >= target;
      blocked ||= confirmation.proven;
    }
  }
  const isBroad = confirmations.suite.some(({ proven }) => proven);
  if (screened && !isBroad) {
    const isOpen = confirmations.suite.some(({ waiting }) => waiting);
    for (const confirmation of deferred) {
      if (isOpen) confirmation.waiting = true;
      else confirmation.advance(pairs, threshold);
    }
  }
  if (kinds.includes("task")) {
    const goals = goalsOf(confirmations.task, targetOf("task")).filter(({ confirmation }) => !early.has(confirmation));
    if (budgeted ? reachAlone(goals, pairs, threshold).length > 0 : reachTogether(goals, pairs, threshold))
      blocked = true;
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
  const firstWeight = ({ guarded, seen, belief, rule }: TaskScreen): number =>
    guarded && seen[0]?.outcome === "fail" ? weightOf(oddsOfFalls(rule, belief, { passed: 0, trials: 1 })) : 0;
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
