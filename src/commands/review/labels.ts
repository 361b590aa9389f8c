import { parse } from "node:path";
import { groupBy } from "../../lib/collections.ts";
import { InputError } from "../../lib/input/errors.ts";
import { truthOf, wordOf } from "../../lib/input/table/cells.ts";
import { type Row, readTable } from "../../lib/input/table/read.ts";
import type { TrialRecord } from "../../results/model.ts";
import { trialNumber } from "../../results/trial-number.ts";
import { type Mark, gradesOf, referenceOf } from "./sheet.ts";

const COLUMNS = {
  required: ["id", "label"],
  optional: ["system", "trial", "note"],
  aliases: {
    ...Object.fromEntries(
      ["session_id", "conversation_id", "trace_id", "task", "task_id", "file"].map((name) => [name, "id"]),
    ),
    ...Object.fromEntries(["correct", "good", "rating", "value"].map((name) => [name, "label"])),
    comment: "note",
  },
};
const GOOD = /^(good|positive|(thumbs[ _-]?)?up|👍)$/u;
const BAD = /^(bad|negative|(thumbs[ _-]?)?down|👎)$/u;

export interface Labelled {
  marks: Mark[];
  /** The lines of labels that match no graded trial. */
  unmatched: number[];
}

/** Joins a table of labels that a team already has to their trials. */
export async function readLabels(path: string, file: string, trials: readonly TrialRecord[]): Promise<Labelled> {
  const { rows } = await readTable(path, { ...COLUMNS, shownAs: file });
  const byName = groupBy(
    trials.flatMap((trial) => namesOf(trial).map((name) => ({ name, trial }))),
    ({ name }) => name,
  );
  const marks = new Map<TrialRecord, Mark>();
  const unmatched: number[] = [];
  for (const row of rows) {
    const { id = "", system = "", trial: number = "", note = "" } = row.cells;
    const refuse = (problem: string): InputError => new InputError(problem, { file, line: row.line });
    const correct = labelOf(row, file);
    if (correct === null) continue;
    const [trial, other] = (byName.get(id.trim()) ?? [])
      .map((named) => named.trial)
      .filter((each) => ["", each.arm].includes(system.trim()) && ["", trialNumber(each)].includes(number.trim()));
    if (other) throw refuse(`"${id}" has several trials. Add the columns system and trial, numbered as in the report.`);
    const earlier = trial && marks.get(trial);
    if (earlier && earlier.correct !== correct)
      throw refuse(`"${id}" has the opposite label on line ${earlier.line}. Keep one.`);
    if (!trial) unmatched.push(row.line);
    else
      marks.set(trial, { line: row.line, reference: referenceOf(trial), task: id, note, correct, ...gradesOf(trial) });
  }
  if (marks.size > 0) return { marks: [...marks.values()], unmatched };
  const example = trials[0] ? ` Its ids look like "${trials[0].source ?? trials[0].task}".` : "";
  throw new InputError(`no id in this file matches a graded trial in that run.${example}`, { file });
}

/** A trace may be named by its session or trace id, or by its file with or without the folder and the ending. */
function namesOf({ task, source }: TrialRecord): string[] {
  if (source === undefined) return [task];
  const id = /^(?:session|trace)\/(.+)/.exec(source)?.[1];
  return [...new Set([task, source, ...(id === undefined ? [parse(source).base, parse(source).name] : [id])])];
}

function labelOf({ cells, line }: Row, file: string): boolean | null {
  const { label = "" } = cells;
  const truth = GOOD.test(wordOf(label)) ? true : BAD.test(wordOf(label)) ? false : truthOf(label);
  if (truth !== undefined) return truth;
  throw new InputError(`"${label.slice(0, 40)}" is not a label. Write good or bad, yes or no, or 1 or 0.`, {
    file,
    line,
  });
}
