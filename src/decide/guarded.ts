import type { Counts, Stored } from "./model.ts";
import { guardsScore } from "./scores.ts";
import { beliefOf, meanOf } from "./stats/odds.ts";

const LEAST_GUARDED = 0.55;

export function canBlockAlone(stored: Stored | undefined): boolean {
  return isGuarded(stored) || guardsScore(stored);
}

/** Whether a task passes often enough on the base for its own failures to prove anything. */
export function isGuarded(stored: Counts | undefined): boolean {
  return stored !== undefined && stored.trials > 0 && meanOf(beliefOf(stored)) >= LEAST_GUARDED;
}
