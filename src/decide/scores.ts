import { groupBy } from "../lib/collections.ts";
import type { TaskRule } from "./falls.ts";
import type { Stored, TrialResult } from "./model.ts";
import { rateOf } from "./stats/counts.ts";
import { appliedChecks } from "./summary.ts";

/** Under this mean score on the base, a task has too little to lose. */
const LEAST_GUARDED = 0.3;
/** The screen reads a score as this many passes and fails. Checks often fail together, so it is under their number. */
const WORTH = 3;
/** A check is lost where its pass rate fell by this much. */
const LOST = 0.25;

/** Undefined where a check gave no result. A trial that has no score is worth all or nothing. */
export function scoreOf({ score, outcome }: TrialResult): number | undefined {
  return score === undefined ? Number(outcome === "pass") : (score ?? undefined);
}

/** Whether these trials' scores say more than their passes, and are high enough for a drop to be shown. */
export function guardsScore(stored: Stored | undefined): boolean {
  return stored !== undefined && (stored.score ?? 0) >= LEAST_GUARDED && differsFromPassRate(stored);
}

/** False where every trial scored 0 or 1, as with a single check. */
export function differsFromPassRate(stored: Stored): boolean {
  return stored.score != null && Math.abs(stored.score - rateOf(stored)) > 1e-4;
}

/** The odds that a task's mean score has had one of the drops. They choose where to look, and prove nothing. */
export function oddsOfLowerScore(
  { falls }: TaskRule,
  base: { total: number; trials: number },
  scores: number[],
): number {
  const usual = (base.total + 0.25) / (base.trials + 0.5);
  const total = scores.reduce((all, score) => all + score, 0);
  return falls.reduce((odds, { size, share }) => {
    const logOdds = total * Math.log(size) + (scores.length - total) * Math.log((1 - size * usual) / (1 - usual));
    return odds + share * Math.exp(Math.min(WORTH * logOdds, 50));
  }, 0);
}

/** The names of the checks that pass clearly less often in the candidate's trials, the worst first. */
export function lostChecks(baseline: readonly TrialResult[], candidate: readonly TrialResult[]): string[] {
  const [before, after] = [checkRates(baseline), checkRates(candidate)];
  return [...before]
    .map(([name, rate]) => ({ name, fall: rate - (after.get(name) ?? rate) }))
    .filter(({ fall }) => fall >= LOST)
    .sort((a, b) => b.fall - a.fall)
    .map(({ name }) => name);
}

function checkRates(trials: readonly TrialResult[]): Map<string, number> {
  const applied = trials.flatMap(appliedChecks);
  return new Map(
    [...groupBy(applied, ({ name }) => name)].map(([name, results]) => [
      name,
      results.filter(({ status }) => status === "held").length / results.length,
    ]),
  );
}
