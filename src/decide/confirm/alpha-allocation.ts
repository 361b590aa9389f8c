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

interface Standing {
  tasks: readonly TaskScreen[];
  pairs: PairReader;
  screened: boolean;
}

interface Goal {
  account: Confirmation<TaskTest>;
  evidence: number;
}

/** Odds beyond this are all alike, and must not overflow. */
const HIGHEST_ODDS = 1e6;

/**
 * Divides alpha between the accounts, by weights that only the screen decides and that sum to 1: that is the ceiling on
 * false blocks. Every account runs to its own end, so that a proof in one hides nothing in another.
 */
export function advanceConfirmations(
  accounts: Confirmations,
  { tasks, pairs, screened }: Standing,
  { alpha, budget }: Policy,
): void {
  const bar = 1 / (alpha * RULE.spend);
  for (const account of accounts.task) account.advance(pairs, bar);
  const hurried = hasBudget(budget);
  // A budget may end before the screen does, so there the alpha that is held back lets suspects prove themselves early.
  const early = hurried ? settleEarly(accounts.task, tasks, pairs, bar, 1 / (alpha * (1 - RULE.spend))) : new Set();
  let blocked = early.size > 0;

  const kinds = (Object.keys(accounts) as (keyof Confirmations)[]).filter(
    (kind) => screened && accounts[kind].length > 0,
  );
  const shares = sum(kinds.map((kind) => RULE.shares[kind]));
  for (const kind of kinds) {
    const target = (bar * shares) / RULE.shares[kind];
    if (kind === "task") {
      const goals = goalsOf(accounts.task, target).filter(({ account }) => !early.has(account));
      if (hurried ? reachAlone(goals, pairs, bar).length > 0 : reachTogether(goals, pairs, bar)) blocked = true;
      continue;
    }
    for (const account of accounts[kind]) {
      account.advance(pairs, target * accounts[kind].length);
      account.proven = account.wager.evidence >= target * accounts[kind].length;
      blocked ||= account.proven;
    }
  }
  for (const account of accounts.task) account.proven = blocked && account.wager.evidence >= bar;
}

/** The evidence with which a task blocks alone: `target` over its weight among the suspects. */
function goalsOf(accounts: readonly Confirmation<TaskTest>[], target: number): Goal[] {
  const total = sum(accounts.map(({ wager }) => weightOf(wager.task.odds)));
  return accounts.map((account) => ({ account, evidence: (target * total) / weightOf(account.wager.task.odds) }));
}

/** Its weights need only each task's first trial. Returns the accounts that are proven. */
function settleEarly(
  accounts: readonly Confirmation<TaskTest>[],
  tasks: readonly TaskScreen[],
  pairs: PairReader,
  bar: number,
  target: number,
): Set<unknown> {
  if (!tasks.every((task) => task.firstOutcomes(1))) return new Set();
  const firstWeight = ({ guarded, seen, belief, drop }: TaskScreen): number =>
    guarded && seen[0]?.outcome === "fail" ? weightOf(oddsOfFall(belief, 0, 1, scaleOf(drop))) : 0;
  const total = sum(tasks.map(firstWeight));
  const goals = accounts
    .filter(({ wager }) => firstWeight(wager.task) > 0)
    .map((account) => ({ account, evidence: (target * total) / firstWeight(account.wager.task) }));
  return new Set(reachAlone(goals, pairs, bar));
}

/** Takes each account that has reached `bar` on to its own goal, and returns those that get there. */
function reachAlone(goals: readonly Goal[], pairs: PairReader, bar: number): Confirmation<TaskTest>[] {
  for (const { account, evidence } of goals) if (account.wager.evidence >= bar) account.advance(pairs, evidence);
  return goals.filter(({ account, evidence }) => account.wager.evidence >= evidence).map(({ account }) => account);
}

/** No two tasks share a pair, so once all have stopped, the weighted mean of their e-values is an e-value too. */
function reachTogether(goals: readonly Goal[], pairs: PairReader, bar: number): boolean {
  const stopped = (): boolean => goals.every(({ account }) => !account.waiting);
  const reached = (): boolean => sum(goals.map(({ account, evidence }) => account.wager.evidence / evidence)) >= 1;
  if (stopped() && !reached()) reachAlone(goals, pairs, bar);
  return stopped() && reached();
}

function weightOf(odds: number): number {
  return Math.sqrt(Math.min(odds, HIGHEST_ODDS));
}
