import { RULE } from "./constants.ts";
import type { Counts } from "./model.ts";
import { type Belief, meanOf, oddsOfFall } from "./stats/odds.ts";

/** The drops of one task that the gate looks for, and how long it looks. */
export interface TaskRule {
  /** `size` is what is left of the task's rate, and the shares sum to 1. */
  falls: readonly { size: number; share: number }[];
  /** The odds under which the screen, and later the pairs, are done with a task. */
  clear: number;
  cleared: number;
  /** The odds that make a suspect once its trials are used up. */
  suspectAtEnd: number;
  /** The most trials in the screen, and the most pairs. */
  trials: number;
  pairs: number;
  weak?: { rate: number; power: number };
}

const DEFAULT_RULE: TaskRule = { ...RULE.mixture, suspectAtEnd: RULE.mixture.cleared };

export function taskRuleOf(drop: number | undefined): TaskRule {
  if (drop === undefined) return DEFAULT_RULE;
  const { clear, cleared, suspectAtEnd, trials, pairs } = RULE.task;
  // A smaller drop takes more trials to see.
  const longer = Math.max(1, 0.95 / drop) ** 1.5;
  // Never 0, or one pass would rule a drop out.
  const falls = [{ size: Math.max(0.03, 1 - drop), share: 1 }];
  return {
    falls,
    clear,
    cleared,
    suspectAtEnd,
    trials: Math.round(trials * longer),
    pairs: Math.round(pairs * longer),
  };
}

/** Lower for a less reliable task, so that it is cleared sooner. */
export function priorOdds({ weak }: TaskRule, belief: Belief): number {
  return weak ? Math.min(1, meanOf(belief) / weak.rate) ** weak.power : 1;
}

/** How much likelier these outcomes are after one of the drops than with the rate unchanged. */
export function oddsOfFalls({ falls }: TaskRule, belief: Belief, { passed, trials }: Counts): number {
  return falls.reduce((odds, { size, share }) => odds + share * oddsOfFall(belief, passed, trials - passed, size), 0);
}
