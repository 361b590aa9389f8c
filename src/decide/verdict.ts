import type { Reason, Verdict } from "./model.ts";

const BY_WEIGHT: readonly Verdict[] = ["regression", "inconclusive", "skipped"];

export function verdictOf(reasons: readonly Reason[]): Verdict {
  return BY_WEIGHT.find((verdict) => unaccepted(reasons, verdict).length > 0) ?? "pass";
}

/** The reasons that nobody has accepted: all of them, or those that call for one of these verdicts. */
export function unaccepted(reasons: readonly Reason[], ...verdicts: Verdict[]): Reason[] {
  return reasons.filter(
    ({ verdict, acceptedBy }) => acceptedBy === undefined && (verdicts.length === 0 || verdicts.includes(verdict)),
  );
}

/** Blocks first and remarks last, each in the order given. */
export function byImportance(reasons: readonly Reason[]): Reason[] {
  return [...BY_WEIGHT, "pass"].flatMap((verdict) => reasons.filter((reason) => reason.verdict === verdict));
}
