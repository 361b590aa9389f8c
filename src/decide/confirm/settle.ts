import { sum } from "../../stats/intervals.ts";
import { RULE } from "../rule.ts";
import type { Account } from "./account.ts";
import type { EfficiencyWager } from "./efficiency.ts";
import type { ErrorsWager } from "./errors.ts";
import type { Pairs } from "./pairs.ts";
import type { FloorWager, GroupWager, TaskWager } from "./rates.ts";

export interface Accounts {
  task: Account<TaskWager>[];
  suite: Account<GroupWager>[];
  floor: Account<FloorWager>[];
  efficiency: Account<EfficiencyWager>[];
  errors: Account<ErrorsWager>[];
}

/** Odds beyond this are all alike, and must not overflow. */
const HIGHEST_ODDS = 1e6;

/**
 * Divides alpha between the accounts, by weights that only the screen decides and that sum to 1: that is the ceiling on
 * false blocks. Every account runs to its own end, so that a proof in one hides nothing in another.
 */
export function settle(accounts: Accounts, pairs: Pairs, alpha: number, screened: boolean): void {
  const bar = 1 / (alpha * RULE.spend);
  for (const account of accounts.task) account.advance(pairs, bar);
  if (!screened) return;

  const kinds = (Object.keys(accounts) as (keyof Accounts)[]).filter((kind) => accounts[kind].length > 0);
  const shares = sum(kinds.map((kind) => RULE.shares[kind]));
  let blocked = false;
  for (const kind of kinds) {
    const target = (bar * shares) / RULE.shares[kind];
    if (kind === "task") {
      blocked = settleTasks(accounts.task, pairs, bar, target);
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

/**
 * No two tasks share a pair, so the weighted mean of their e-values is an e-value too. It is read only once all have
 * stopped. Until then one task's term may suffice, since that task stops there and the others can only add to it.
 */
function settleTasks(accounts: Account<TaskWager>[], pairs: Pairs, bar: number, target: number): boolean {
  const strength = ({ wager }: Account<TaskWager>): number => Math.sqrt(Math.min(wager.task.odds, HIGHEST_ODDS));
  const needed = target * sum(accounts.map(strength));
  const stopped = (): boolean => !accounts.some((account) => account.waiting);
  const reached = (): boolean => {
    const terms = accounts.map((account) => strength(account) * account.wager.evidence);
    return stopped() ? sum(terms) >= needed : terms.some((term) => term >= needed);
  };
  if (stopped() && !reached()) {
    for (const account of accounts) {
      if (account.wager.evidence >= bar) account.advance(pairs, needed / strength(account));
    }
  }
  return reached();
}
