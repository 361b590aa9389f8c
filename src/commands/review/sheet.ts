import { InputError } from "../../lib/input/errors.ts";
import { fingerprintOf } from "../../lib/input/hash.ts";
import { truthOf, wordOf } from "../../lib/input/table/cells.ts";
import { type Row, readTable, toCsv } from "../../lib/input/table/read.ts";
import { clipMiddle } from "../../lib/text/cut.ts";
import { printable } from "../../lib/text/escape.ts";
import type { TrialRecord } from "../../results/model.ts";
import { trialNumber } from "../../results/trial-number.ts";

/** Spreadsheets cut a cell at 32,767 characters. */
const LONGEST_CELL = 32_000;
const FORMAT = 1;
const KEY = /^v(\d+)-([0-9a-f]{8})-(\d+|all)-([0-9a-f]{8})$/;

export interface Grades {
  passed: boolean;
  /** Whether every judge check passed. Null where no judge ran. */
  judged: boolean | null;
}

const GRADES: Grades[] = [true, false].flatMap((passed) => [true, false, null].map((judged) => ({ passed, judged })));

export interface SheetEntry {
  trial: TrialRecord;
  prompt: string;
  answer: string;
  transcript: string;
}

export interface Mark extends Grades {
  line: number;
  /** As `referenceOf` gives it. */
  reference: string;
  task: string;
  note: string;
  /** Null where the row is not marked yet. */
  correct: boolean | null;
}

export interface MarkedSheet {
  marks: Mark[];
  population: number;
  /** Only passes could be drawn, so it says nothing of the trials that failed. */
  passesOnly?: boolean;
  /** For a table of labels: the lines that match no trial. */
  unmatched?: number[];
}

/**
 * Each row's key encodes the trial's grades. People do not see them as they mark, and the sheet can be read back after
 * the run is gone, whatever a spreadsheet has done to the other cells.
 */
export function writeSheet(
  entries: readonly SheetEntry[],
  population: number,
  drawnFrom: "all" | "passes" = "all",
): string {
  const cell = (text: string): string => clipMiddle(printable(text), LONGEST_CELL);
  const rows = entries.map(({ trial, prompt, answer, transcript }) => ({
    key: keyOf(referenceOf(trial), population, gradesOf(trial)),
    task: cell(trial.task),
    system: cell(trial.arm),
    trial: cell(trialNumber(trial)),
    prompt: cell(prompt),
    criteria: cell(
      judgeChecks(trial)
        .map((check) => check.name)
        .join("\n"),
    ),
    answer: cell(answer),
    correct: "",
    note: "",
    transcript,
    drawn_from: drawnFrom,
  }));
  // Without the byte order mark, Excel reads UTF-8 as Windows-1252.
  return `\uFEFF${toCsv(rows)}`;
}

export async function readSheet(path: string, file: string): Promise<MarkedSheet> {
  const { rows } = await readTable(path, {
    required: ["key", "correct"],
    optional: ["task", "note", "drawn_from"],
    shownAs: file,
  });
  const marks = new Map<string, Mark>();
  const populations = new Set<number>();
  for (const row of rows) {
    const { population, ...mark } = markOf(row, file);
    const refuse = (problem: string): InputError => new InputError(problem, { file, line: row.line });
    const earlier = marks.get(mark.reference);
    if (earlier) throw refuse(`this trial is on line ${earlier.line} too. Keep one row for each trial.`);
    if (populations.add(population).size > 1) throw refuse("this row is from another sheet. Read each sheet alone.");
    marks.set(mark.reference, mark);
  }
  if (![...marks.values()].some((mark) => mark.correct !== null)) {
    throw new InputError("no row is marked yet. Write yes or no in the column correct.", { file });
  }
  const ofAll = rows.some(({ cells }) => wordOf(cells["drawn_from"] ?? "") === "all");
  const passesOnly = !ofAll && [...marks.values()].every((mark) => mark.passed);
  return { marks: [...marks.values()], population: Math.min(...populations), passesOnly };
}

export function referenceOf({ arm, task, index }: TrialRecord): string {
  return fingerprintOf([arm, task, index]).slice(0, 8);
}

export function judgeChecks({ checks = [] }: TrialRecord): NonNullable<TrialRecord["checks"]> {
  return checks.filter(
    (check) => check.kind === "judge" || /llm-rubric|model-graded|g-eval|factuality/.test(check.kind),
  );
}

export function gradesOf(trial: TrialRecord): Grades {
  const verdicts = judgeChecks(trial).filter(({ status }) => status === "held" || status === "failed");
  const judged = verdicts.length > 0 ? verdicts.every(({ status }) => status === "held") : null;
  return { passed: trial.outcome === "pass", judged };
}

function keyOf(reference: string, population: number, grades: Grades): string {
  const open = `v${FORMAT}-${reference}-${Number.isFinite(population) ? population : "all"}`;
  return `${open}-${fingerprintOf([open, grades]).slice(0, 8)}`;
}

function markOf({ cells, line }: Row, file: string): Mark & { population: number } {
  const refuse = (problem: string): InputError => new InputError(problem, { file, line });
  const { task = "", note = "", correct: given = "" } = cells;
  const key = wordOf(cells["key"] ?? "");
  if (key === "") throw refuse("this row has no key. Remove a row of units or totals, or put the key back.");
  const [, format, reference = "", size] = KEY.exec(key) ?? [];
  if (Number(format) > FORMAT) throw refuse("a newer benchgate wrote this sheet. Upgrade to read it.");
  const population = size === "all" ? Infinity : Number(size);
  const grades = GRADES.find((each) => keyOf(reference, population, each) === key);
  if (!grades)
    throw refuse(`"${key.slice(0, 40)}" is not a key of a review sheet. Put back the key that this row had.`);
  const correct = truthOf(given);
  if (correct === undefined)
    throw refuse(`"${given.slice(0, 40)}" under correct is neither yes nor no. Put remarks under note.`);
  return { line, reference, task, note, correct, population, ...grades };
}
