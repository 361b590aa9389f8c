import { parse } from "node:path";
import { DIFFICULTIES } from "../../decide/model.ts";
import { sumIfKnown } from "../../decide/stats/sums.ts";
import { known, once } from "../../lib/collections.ts";
import { InputError } from "../../lib/input/errors.ts";
import { truthOf, wordOf, type NumberColumn, numberReader } from "../../lib/input/table/cells.ts";
import { type Row, readTable } from "../../lib/input/table/read.ts";
import { firstLine } from "../../lib/text/cut.ts";
import { plural } from "../../lib/text/format.ts";
import { parseTags } from "../../lib/text/tags.ts";
import type { TaskInfo, TrialReport } from "../model.ts";
import { type Imported, type ImportedTrial, MAY_HAVE_FAILED } from "./model.ts";

const COUNT: NumberColumn = { whole: true };
const FIGURES = {
  input_tokens: COUNT,
  cached_tokens: COUNT,
  output_tokens: COUNT,
  tokens: COUNT,
  steps: COUNT,
  friction: COUNT,
  score: {},
  cost_usd: { unit: /^(us)?\$|^usd|(\$|usd)$/ },
  seconds: { unit: /(s|secs?|seconds?)$/ },
};

const COLUMNS = {
  required: ["task", "passed"],
  optional: ["system", "trial", "error", "fallback", "tags", "difficulty", "fingerprint", ...Object.keys(FIGURES)],
  aliases: {
    task_id: "task",
    outcome: "passed",
    pass: "passed",
    success: "passed",
    result: "passed",
    arm: "system",
    treatment: "system",
    model: "system",
    cost: "cost_usd",
  },
};

/** A table with a row for each trial. */
export async function readTrialTable(path: string, file: string): Promise<Imported> {
  const table = await readTable(path, { ...COLUMNS, shownAs: file });
  const { rows } = table;
  const number = numberReader(table, FIGURES, file);
  const [systemOf, idOf] = [nameReader("system", file), nameReader("task", file)];
  const hasSystems = rows.some((row) => row.cells["system"]);
  const hasNumbers = rows.some((row) => row.cells["trial"]?.trim());
  const pooled = pooledSystems(rows);
  if (pooled !== undefined) throw new InputError(pooled, { file });
  const warnings = known([failuresAsErrors(rows)]);
  const hasScores = rows.some((row) => row.cells["score"]) && rows.every((row) => isShare(() => number(row, "score")));
  if (!hasScores && rows.some((row) => row.cells["score"]))
    warnings.push("The column `score` is left out: not every value in it is a number from 0 to 1.");
  const decided = new Map<string, Map<string, number>>();
  const systems = new Map<string, ImportedTrial["system"]>();
  const tasks = new Map<string, TaskInfo>();

  const trials = Array.from(drain(rows), (row): ImportedTrial => {
    const outcome = outcomeOf(row, file);
    const [system, id] = [hasSystems ? systemOf(row) : parse(file).name, idOf(row)];
    const identity = row.cells["trial"]?.trim() || undefined;
    if (identity !== undefined && outcome.outcome !== "error") {
      const lines = once(decided, JSON.stringify([system, id]), () => new Map());
      if (lines.has(identity)) {
        const problem = `trial ${identity} of "${id}" is on line ${lines.get(identity)} too. Remove the duplicate, or give each trial its own number.`;
        throw new InputError(problem, { file, line: row.line });
      }
      lines.set(identity, row.line);
    }
    const [input, cached] = [number(row, "input_tokens"), number(row, "cached_tokens")];
    if (input !== null && cached !== null && cached > input) {
      const problem =
        "cached_tokens is more than input_tokens, which must include them. Put their sum in input_tokens.";
      throw new InputError(problem, { file, line: row.line });
    }
    const output = number(row, "output_tokens");
    // No spread: V8 would give each of a large table's objects a layout of its own, at ten times the memory.
    const report: TrialReport = {
      outcome: outcome.outcome,
      inputTokens: input,
      cachedTokens: cached,
      outputTokens: output,
      tokens: number(row, "tokens") ?? sumIfKnown([input, output]),
      costUsd: number(row, "cost_usd"),
      seconds: number(row, "seconds"),
      steps: number(row, "steps"),
      friction: number(row, "friction"),
      fallback: truth(row, "fallback", file),
    };
    if (hasScores) report.score = number(row, "score");
    if (outcome.cause !== undefined) report.cause = outcome.cause;
    if (mayHaveFailed(row)) report.warning = MAY_HAVE_FAILED;
    const { tags, fingerprint, difficulty } = row.cells;
    return {
      system: once(systems, system, () => ({ treatment: system })),
      task: once(tasks, JSON.stringify([id, tags, fingerprint, difficulty]), () => taskOf(id, row, file)),
      report,
      identity,
      label: identity ?? (hasNumbers ? `on line ${row.line}` : undefined),
    };
  });
  return { trials, warnings, whyEmpty: "the table has a header and no rows." };
}

function isShare(read: () => number | null): boolean {
  try {
    return (read() ?? 0) <= 1;
  } catch (error) {
    if (error instanceof InputError) return false;
    throw error;
  }
}

/** Empties the list as it goes, so that a large table is not held twice. */
function* drain(rows: Row[]): Generator<Row> {
  rows.reverse();
  while (rows.length > 0) yield rows.pop()!;
}

function outcomeOf(row: Row, file: string): TrialReport {
  const { error = "", passed = "" } = row.cells;
  const errored = truthOf(error);
  if (errored === undefined) return { outcome: "error", cause: firstLine(error) };
  if (errored || wordOf(passed) === "error") return { outcome: "error", cause: "the table marks it as an error" };
  const hasPassed = truth(row, "passed", file);
  if (hasPassed !== null) return { outcome: hasPassed ? "pass" : "fail" };
  throw new InputError(
    "this row has no outcome under passed. Write true, false or error, or remove a row of units or totals.",
    { file, line: row.line },
  );
}

function truth({ cells, line }: Row, column: string, file: string): boolean | null {
  const cell = cells[column] ?? "";
  const value = truthOf(cell);
  if (value !== undefined) return value;
  throw new InputError(`"${cell.slice(0, 40)}" in column ${column} is neither true nor false.`, { file, line });
}

function taskOf(id: string, { cells, line }: Row, file: string): TaskInfo {
  const { tags, fingerprint, difficulty: given = "" } = cells;
  const difficulty = DIFFICULTIES.find((each) => each === wordOf(given));
  if (!difficulty && truthOf(given) !== null) {
    throw new InputError(`"${given.slice(0, 40)}" in column difficulty is not easy, medium or hard.`, { file, line });
  }
  return { id, fingerprint: fingerprint || null, tags: parseTags(tags), difficulty };
}

/** Two spellings of one name would silently split its trials. */
function nameReader(column: string, file: string): (row: Row) => string {
  const firsts = new Map<string, { name: string; line: number }>();
  return ({ cells, line }) => {
    const name = (cells[column] ?? "").replaceAll("\0", "").trim();
    if (name === "") throw new InputError(`this row has no ${column}. Fill it in, or remove the row.`, { file, line });
    const first = once(firsts, wordOf(name), () => ({ name, line }));
    if (first.name !== name) {
      const problem = `the ${column} "${name}" is spelt "${first.name}" on line ${first.line}. Use one spelling, or clearly different names.`;
      throw new InputError(problem, { file, line });
    }
    return name;
  };
}

const SYSTEM_LIKE = /^(agent|arm|branch|condition|config|model|provider|treatment|variant|version)[ _-]?(name|id)?$/;

/** An ignored column that looks as if it tells systems apart, and differs within the trials of one task. */
function pooledSystems(rows: readonly Row[]): string | undefined {
  const differs = (column: string): boolean => {
    const firsts = new Map<string, string>();
    return rows.some(({ cells }) => {
      const [key, value] = [JSON.stringify([cells["system"], cells["task"]]), wordOf(cells[column] ?? "")];
      return value !== "" && once(firsts, key, () => value) !== value;
    });
  };
  const column = Object.keys(rows[0]?.cells ?? {}).find((name) => SYSTEM_LIKE.test(wordOf(name)) && differs(name));
  return (
    column &&
    `rows of one system and task differ under \`${column}\`. If that tells systems apart, put it in a column named \`system\`. If not, rename the column.`
  );
}

/** Many tools write why a trial failed under `error`. Leaving those rows out would inflate the pass rate. */
function failuresAsErrors(rows: readonly Row[]): string | undefined {
  const both = rows.filter(mayHaveFailed);
  return (
    both[0] &&
    `Counted as errors, not fails: ${plural(both.length, "row")} that did not pass, with a message under \`error\`, such as line ${both[0].line}. If that column says why trials failed, rename it.`
  );
}

function mayHaveFailed({ cells }: Row): boolean {
  return truthOf(cells["error"] ?? "") === undefined && truthOf(cells["passed"] ?? "") === false;
}
