import type { Reason } from "../../decide/model.ts";
import { known } from "../../lib/collections.ts";
import { oneLine } from "../../lib/text/escape.ts";
import type { TrialRecord } from "../../results/model.ts";

const GENERAL_WORDS = new Map([
  ["task", "regressed"],
  ["library", "regressed in this change's library"],
  ["contradiction", "fails when it runs alone, but not when it runs beside the base"],
  ["critical", "failed a critical check"],
  ["suite", "got worse"],
  ["floor", "fell below a minimum pass rate"],
  ["efficiency", "exceeded a limit in `gate.maxIncrease`"],
  ["errors", "had errors, so some trials were not run"],
  ["build", "could not be run, because the change does not build or load"],
  ["budget", "was undecided when the budget ran out"],
  ["base", "could not be compared with the base"],
  ["secrets", "needs a live run, but an API key is missing"],
  ["unchanged", "is not affected by this change"],
  ["new-suite", "is new"],
]);

/** Enough of a cause to recognise it in a reason that truncated it. */
const CAUSE_PREFIX_LENGTH = 40;

/** Rewords each reason that is about a holdout task, or that quotes an error which only such tasks met. */
export function withoutHoldouts(reasons: Reason[], trials: TrialRecord[], holdouts: Set<string>): Reason[] {
  if (holdouts.size === 0) return reasons;
  const causes = (ofHoldouts: boolean): string[] =>
    known(trials.filter(({ task }) => holdouts.has(task) === ofHoldouts).map(({ cause }) => cause || null)).map(
      (cause) => oneLine(cause.split("\n", 1).join("")).slice(0, CAUSE_PREFIX_LENGTH),
    );
  const open = new Set(causes(false));
  const hidden = [...new Set(causes(true))].filter((cause) => cause !== "" && !open.has(cause));
  const revealsHoldout = ({ task, text, output = "" }: Reason): boolean => {
    if (task !== undefined) return holdouts.has(task);
    const words = oneLine(`${text} ${output}`);
    return hidden.some((cause) => words.includes(cause));
  };
  return reasons.map((reason) => (revealsHoldout(reason) ? withoutDetails(reason) : reason));
}

/** The same reason in words that name no check and quote no output. */
export function withoutDetails({ kind, verdict, task, acceptedBy }: Reason): Reason {
  const remark = kind === "critical" ? "failed a critical check, and so does the base" : undefined;
  const words =
    (verdict === "pass" ? remark : GENERAL_WORDS.get(kind)) ?? `has a note of the kind "${kind}", kept private`;
  return { kind, verdict, task, acceptedBy, text: `${task === undefined ? "The suite" : `\`${task}\``} ${words}.` };
}
