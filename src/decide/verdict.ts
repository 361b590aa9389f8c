import type { Reason, Verdict } from "./model.ts";

const BY_WEIGHT: readonly Verdict[] = ["regression", "inconclusive", "skipped"];

export function verdictOf(reasons: readonly Reason[]): Verdict {
  const standing = reasons.filter((reason) => reason.acceptedBy === undefined);
  return BY_WEIGHT.find((verdict) => standing.some((reason) => reason.verdict === verdict)) ?? "pass";
}

/** Blocks first and remarks last, each in the order given. */
export function byImportance(reasons: readonly Reason[]): Reason[] {
  return [...BY_WEIGHT, "pass"].flatMap((verdict) => reasons.filter((reason) => reason.verdict === verdict));
}
