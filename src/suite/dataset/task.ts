import type { Check } from "../../grading/schema.ts";
import { known } from "../../lib/collections.ts";
import { InputError } from "../../lib/input/errors.ts";
import { textsIn } from "../../lib/input/json.ts";
import { suggest } from "../../lib/input/names.ts";
import { asTyped } from "../../lib/text/lookalikes.ts";
import type { FileEntry } from "../task-files.ts";
import { type RawTask, nameSchema } from "../task-schema.ts";
import { emptyListsIn, fillCheck } from "./check.ts";
import { fillMessages, fillUser } from "./conversation.ts";
import { type Placeholder, fill, placeholdersIn } from "./placeholders.ts";
import type { DatasetRow } from "./sample.ts";

/** Linux refuses to start a program with a variable of 128 KB. */
const LARGEST_VARIABLE = 100_000;

/** `template` is the prompt before its `fields` were filled in, so that `perturb` can fill it in another way. */
export type RowTask = RawTask & { template?: string };

/** The columns that a template's placeholders name. */
export function columnsOf({ id, prompt, turns, user, tags, files, hidden, solution, rubric }: RawTask): string[] {
  const texts = textsIn([id, prompt, turns, user, tags, files, hidden, solution, rubric.map(fillable)]);
  return [...new Set(texts.flatMap(placeholdersIn).map(({ column }) => column))];
}

/** Cells reach `run` checks as variables: `all` has each column's, and `named` the columns that a command spells out. */
export function variablesOf(
  { id, rubric }: RawTask,
  columns: string[],
  labels: string[],
  file: string,
): { all: Map<string, string>; named: string[] } {
  const commands = rubric.flatMap((check) => ("run" in check ? check.run : []));
  const pasted = commands.flatMap(placeholdersIn).find(({ column }) => columns.some((each) => isAlike(each, column)));
  if (pasted) {
    throw new InputError(
      `task "${id}" has {{${pasted.column}}} in a run check, where a cell would become shell code. ` +
        `Write "$${variableOf(pasted.column)}" instead, with its quotes.`,
      { file },
    );
  }
  const owners = new Map<string, string | null>();
  for (const column of columns) owners.set(variableOf(column), owners.has(variableOf(column)) ? null : column);
  const named = (commands.join("\n").match(/\bBENCHGATE_CELL_\w*/g) ?? []).map((variable) => {
    const column = owners.get(variable);
    if (column) return column;
    const advice = column === null ? "Several fit it: rename one." : suggest(variable, [...owners.keys()]);
    throw new InputError(`task "${id}" uses ${variable}, which does not match exactly one column. ${advice}`, { file });
  });
  const passed = (column: string): boolean =>
    commands.length > 0 && (named.includes(column) || !labels.includes(column));
  const all = [...owners].flatMap(([variable, column]) =>
    column && passed(column) ? [[column, variable] as const] : [],
  );
  return { all: new Map(all), named };
}

/** The template, filled in from one row. `spend` is called with each text's length before the text is put together. */
export function taskOf(
  template: RawTask,
  row: DatasetRow,
  variables: Map<string, string>,
  spend: (characters: number) => void,
): RowTask {
  const { cells, place } = row;
  const refuse = (problem: string): InputError => new InputError(`for task "${template.id}", ${problem}`, place);
  const filled = (text: string, spell = (column: string): string => cells[column]!): string => {
    spend(text.length);
    return fill(text, ({ column }) => {
      const spelt = spell(column);
      spend(spelt.length);
      return spelt;
    });
  };
  const blanksIn = (data: unknown): Placeholder[] =>
    textsIn(data)
      .flatMap(placeholdersIn)
      .filter(({ column }) => hasNoText(cells[column]!));

  const checkOf = (check: Check): Check[] => {
    // An empty list is a value to compare with, but gives nothing to look for.
    const blanks = [...blanksIn(fillable(check)), ...emptyListsIn(check, row)];
    if (blanks.some(({ optional }) => optional)) return [];
    if (blanks[0]) {
      const { column } = blanks[0];
      throw refuse(`a check needs "${column}", which is empty. Fill it in, or write {{${column}?}} to skip the check.`);
    }
    return [fillCheck(check, { row, filled, refuse })];
  };
  const rubric = template.rubric.flatMap(checkOf);
  if (rubric.length === 0) throw refuse("this row's empty cells leave no check, so any agent would pass. Fill one in.");

  const filling = { row, filled, refuse };
  const { isList, turns: later = [], user } = template;
  const [prompt, ...turns] = isList
    ? fillMessages([template.prompt, ...later], filling)
    : [filled(template.prompt), ...fillMessages(later, filling)];
  if (prompt === undefined) throw refuse("this row has no user message. Add one, or remove the row.");
  const fields = placeholdersIn(template.prompt).map(({ column }) => [column, cells[column]!] as const);
  const needed = blanksIn(template.prompt).find(({ optional }) => !optional || hasNoText(prompt));
  if (needed) {
    const advice = needed.optional ? "or remove the row" : `remove the row, or write {{${needed.column}?}} to allow it`;
    throw refuse(`the prompt needs "${needed.column}", which is empty. Fill it in, ${advice}.`);
  }
  const id = placeholdersIn(template.id).length > 0 ? filled(template.id) : `${template.id}-${row.key}`;
  const tags = [...new Set([...template.tags.map((tag) => filled(tag).trim()), ...row.tags])].filter(Boolean);
  if (![id, ...tags].every((name) => nameSchema.safeParse(name).success)) {
    throw refuse("this row gives an id or a tag that is not one line of up to 200 characters. Shorten it.");
  }
  const unfit = [...variables.keys()].find(
    (column) => cells[column]!.includes("\0") || Buffer.byteLength(cells[column]!) > LARGEST_VARIABLE,
  );
  if (unfit)
    throw refuse(
      `"${unfit}" ${cells[unfit]!.includes("\0") ? "has a NUL character" : "is over 100 KB"}, so no run check can get it. Move it to a file.`,
    );

  const filledPath = (path: string | undefined): string | undefined =>
    path === undefined || blanksIn(path).length > 0 ? undefined : filled(path);
  const [hidden, solution] = [template.hidden, template.solution].map(filledPath);
  const filledEntry = (entry: FileEntry): FileEntry | undefined => {
    if (typeof entry === "string") return filledPath(entry);
    if ("text" in entry) return { to: filled(entry.to), text: filled(entry.text) };
    const from = filledPath(entry.from);
    return from === undefined ? undefined : { ...entry, from, to: filledPath(entry.to) };
  };
  const files = Array.isArray(template.files)
    ? known(template.files.map(filledEntry))
    : template.files && filledEntry(template.files);
  return {
    ...template,
    id,
    prompt,
    turns: turns.length > 0 ? turns : undefined,
    user: user && fillUser(user, filling),
    tags,
    difficulty: row.difficulty ?? template.difficulty,
    files,
    hidden,
    solution,
    rubric,
    dataset: undefined,
    checkEnv: Object.fromEntries([...variables].map(([column, variable]) => [variable, cells[column]!])),
    fields: Object.fromEntries(fields),
    template: isList ? undefined : template.prompt,
  };
}

function hasNoText(text: string): boolean {
  return asTyped(text).trim() === "";
}

/** All of a check but its command, where `{{…}}` may be another program's syntax. */
function fillable(check: Check): object {
  return Object.fromEntries(Object.entries(check).filter(([key]) => key !== "run"));
}

function variableOf(column: string): string {
  return `BENCHGATE_CELL_${column.toUpperCase().replaceAll(/[^A-Z0-9]+/g, "_")}`;
}

function isAlike(a: string, b: string): boolean {
  return !b.startsWith(".") && variableOf(a) === variableOf(b);
}
