import type { Counts } from "../../../decide/model.ts";
import { whole } from "../../../lib/text/format.ts";
import { cellIn } from "../arms.ts";
import { type Line, code, line, strong } from "../document.ts";
import type { CommonFailure, ScorecardData, TaskRow } from "../model.ts";
import { failureWords } from "./tables.ts";

/** A regressed task of a gate in one sentence, which fits a phone where a table's row does not. */
export function regressedWords(card: ScorecardData, task: TaskRow): Line {
  const [base, own] = [cellIn(card, task, "baseline"), cellIn(card, task, "candidate")];
  const before = base?.trials ? base : task.stored;
  const count = ({ passed, trials }: Counts): string => `${whole(passed)} of ${whole(trials)}`;
  return [
    code(task.id),
    ...(own?.trials ? line` passed ${strong(count(own), "bad")} trials` : [" regressed"]),
    before ? ` (base: ${count(before)}).` : ".",
    ...(task.holdout ? [" It is a holdout task, so details are only in the report."] : []),
    ...(own?.failure && !task.holdout ? line` It ${failsWords(own.failure)}` : []),
  ];
}

export function failsWords(failure: CommonFailure): Line {
  return [failure.check === null ? "fails: " : "fails the check ", ...failureWords(failure)];
}
