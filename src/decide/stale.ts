// Stored trials of other code may choose where to look. Only trials of the base itself may excuse the candidate.
import { isGuarded } from "./guarded.ts";
import type { Stored } from "./model.ts";

/** The stored trials that ran this very base. */
export function ofThisBase(stored: Stored): NonNullable<Stored["onBase"]> {
  return stored.onBase ?? stored;
}

/** The stored rate would excuse a failure, and the base's own trials do not bear it out. */
export function isLowOnOtherCode(stored: Stored | undefined): boolean {
  if (!stored?.onBase || isGuarded(stored)) return false;
  return stored.onBase.trials === 0 || isGuarded(stored.onBase);
}
