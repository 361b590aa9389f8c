import type { Counts } from "../../../decide/model.ts";
import { plural, whole } from "../../../lib/text/format.ts";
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

/** A record is green whatever it stores, so it names the tasks that never passed, which often have a faulty check. */
export function neverPassedWords({ kind, tasks }: ScorecardData): Line[] {
  if (kind !== "record") return [];
  return tasks.flatMap(({ id, stored, cells: [cell] }) => {
    if (!cell?.trials || cell.passed > 0 || stored?.passed) return [];
    const why = cell.failure ? line` It ${failsWords(cell.failure)}` : [];
    return [line`${code(id)} passed 0 of ${plural(cell.trials, "trial")}.${why}`];
  });
}

export function failsWords(failure: CommonFailure): Line {
  return [failure.check === null ? "fails: " : "fails the check ", ...failureWords(failure)];
}
