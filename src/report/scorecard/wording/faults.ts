import { fraction, plural } from "../../../lib/text/format.ts";
import { type Line, code, line, names } from "../document.ts";
import type { FaultsMet, ScorecardData } from "../model.ts";

const MOST_NAMED = 10;

/** Only the trials that hit a fault show how the agent copes with one. */
export function firedWords(card: ScorecardData): Line[] {
  return card.faults
    .filter(({ fired }) => fired > 0)
    .map((each) => {
      const { fired, met, trials } = each;
      return line`${plural(fired, "fault")} fired${whose(card, each)}, in ${met.trials} of ${plural(trials, "trial")} with fault injection. Of the trials that hit a fault, ${fraction(met)} passed.`;
    });
}

export function unfiredWords(card: ScorecardData): Line[] {
  return card.faults
    .filter(({ untested }) => untested.length > 0)
    .map(
      (each) =>
        line`⚠️ No fault fired in ${names(each.untested, MOST_NAMED)}${whose(card, each)}, so how the agent copes with failures there was not tested.`,
    );
}

function whose({ faults }: ScorecardData, { arm }: FaultsMet): Line {
  return faults.length > 1 ? line` for ${code(arm)}` : [];
}
