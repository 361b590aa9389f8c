// Stored trials of other code may choose where to look. Only trials of the base itself may excuse the candidate.
import { isGuarded } from "./guarded.ts";
import type { Stored } from "./model.ts";

/** The stored trials that ran this very base. */
export function ofThisBase(stored: Stored): NonNullable<Stored["onBase"]> {
  return stored.onBase ?? stored;
}

/** The best that this base can be: it passes every stored trial that ran other code. Undefined if that changes nothing, or if its own trials show a low rate. */
export function atBest(stored: Stored): Stored | undefined {
  const own = ofThisBase(stored);
  const passed = stored.trials - (own.trials - own.passed);
  return passed > stored.passed && (own.trials === 0 || isGuarded(own)) ? { ...stored, passed } : undefined;
}

/** The stored rate would excuse a failure, and the base's own trials do not confirm it. */
export function isLowOnOtherCode(stored: Stored | undefined): boolean {
  if (!stored?.onBase || isGuarded(stored)) return false;
  return stored.onBase.trials === 0 || isGuarded(stored.onBase);
}
