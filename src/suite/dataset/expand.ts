import JSON5 from "json5";
import { DIFFICULTIES, type Difficulty } from "../../decide/model.ts";
import { naturalOrder, sortedSet } from "../../lib/collections.ts";
import { InputError, type Place } from "../../lib/input/errors.ts";
import { fingerprintOf } from "../../lib/input/hash.ts";
import { jsonIn } from "../../lib/input/json.ts";
import { suggest } from "../../lib/input/names.ts";
import type { Row } from "../../lib/input/table/read.ts";
import { parseTags } from "../../lib/text/tags.ts";
import type { RawTask } from "../task-schema.ts";
import { type DatasetRow, sampleOf } from "./sample.ts";
import { type RowTask, columnsOf, taskOf, variablesOf } from "./task.ts";

export const MOST_TASKS = 20_000;
const MOST_CHARACTERS = 64_000_000;

/** A task for each row of the template's dataset, in order of id, so that the order of the rows decides nothing. */
export async function expandDataset(template: RawTask, file: { path: string; shownAs: string }): Promise<RowTask[]> {
  const { dataset } = template;
  if (!dataset) return [template];
  const refuse = (problem: string): InputError => new InputError(problem, { file: file.shownAs });
  const named = columnsOf(template);
  // One column may be `{{ID}}` in the prompt and `id` here, and the table can take only one spelling.
  const spell = (name: string): string => named.find((each) => each.toLowerCase() === name.toLowerCase()) ?? name;
  const id = spell(dataset.id ?? "id");
  const tags = spell(dataset.tags ?? "tags");
  const difficulty = spell(dataset.difficulty ?? "difficulty");
  const asked = [dataset.id, dataset.tags, dataset.difficulty].flatMap((name) => (name ? spell(name) : []));
  const { readTable } = await import("../../lib/input/table/read.ts");
  const table = await readTable(file.path, {
    required: [...new Set([...named, ...asked])],
    optional: [id, tags, difficulty],
    // A form's columns are questions, and a placeholder's own question mark is not part of its name.
    aliases: Object.fromEntries(named.map((name) => [`${name}?`, name])),
    shownAs: file.shownAs,
  });
  if (table.rows.length === 0) throw refuse(`task "${template.id}" needs rows, and this has only a header. Add some.`);

  const variables = variablesOf(template, table.columns, [tags, difficulty], file.shownAs);
  const used = [...new Set([...named, ...variables.named])].sort(naturalOrder);
  if (used.length === 0) {
    throw refuse(
      `task "${template.id}" uses no column, so all rows would give one task. Put {{column}} in its prompt.`,
    );
  }
  const caseOf = ({ line, cells, structured }: Row): DatasetRow => {
    const place = { file: file.shownAs, line };
    const key = cells[id]?.trim() ?? fingerprintOf(used.map((name) => cells[name])).slice(0, 10);
    if (key === "") throw new InputError(`this row has nothing under "${id}". Give it an id of its own.`, place);
    return {
      key,
      cells,
      data: (column) =>
        table.separator !== null || structured?.includes(column) ? dataIn(cells[column]!, table.separator) : undefined,
      separator: table.separator,
      place,
      tags: sortedSet(parseTags(cells[tags])),
      difficulty: difficultyOf(cells[difficulty], place),
    };
  };
  const cases = sampleOf(distinct(table.rows.map(caseOf), [...used, ...variables.all.keys()]), dataset.sample, refuse);
  const spend = limited(cases.length, template.perturb, refuse);
  return cases.sort((a, b) => naturalOrder(a.key, b.key)).map((each) => taskOf(template, each, variables.all, spend));
}

/** Refuses too many tasks at once, and too much text as it is made. Each perturbed copy counts like its row. */
function limited(
  rows: number,
  perturb: RawTask["perturb"],
  refuse: (problem: string) => Error,
): (size: number) => void {
  const copies = 1 + (perturb ? perturb.kinds.length * (perturb.variants ?? 1) : 0);
  const advice = "Add `sample` to the dataset.";
  if (rows * copies > MOST_TASKS) {
    throw refuse(`these rows give ${rows * copies} tasks, over the limit of ${MOST_TASKS}. ${advice}`);
  }
  let left = MOST_CHARACTERS;
  return (size) => {
    if ((left -= size * copies) < 0) throw refuse(`these rows' tasks are over 64 million characters. ${advice}`);
  };
}

/** Logs of past cases repeat themselves, so a row that gives the same task again is skipped. */
function distinct(cases: DatasetRow[], columns: string[]): DatasetRow[] {
  const byKey = new Map<string, DatasetRow>();
  for (const each of cases) {
    const first = byKey.get(each.key);
    if (!first) byKey.set(each.key, each);
    else if (columns.some((name) => first.cells[name] !== each.cells[name])) {
      throw new InputError(
        `this row and line ${first.place.line} differ, but both have the id "${each.key}". ` +
          "Give each row its own in the `id` column.",
        each.place,
      );
    } else first.tags = sortedSet([...first.tags, ...each.tags]);
  }
  return [...byKey.values()];
}

/** CSV cannot tell a list from text that looks like one, so there only an object or a list of texts counts. */
function dataIn(cell: string, separator: string | null): object | undefined {
  const data = /^\s*[[{]/.test(cell) ? (jsonIn(cell) ?? pythonList(cell)) : undefined;
  const isText = separator !== null && Array.isArray(data) && data.some((item) => typeof item !== "string");
  return typeof data === "object" && data !== null && !isText ? data : undefined;
}

/** pandas writes a list as `['a', 'b']`. */
function pythonList(cell: string): unknown {
  try {
    return cell.startsWith("[") ? JSON5.parse(cell) : undefined;
  } catch {
    return undefined;
  }
}

function difficultyOf(cell: string | undefined, place: Place): Difficulty | undefined {
  const word = cell?.trim().toLowerCase();
  const difficulty = DIFFICULTIES.find((each) => each === word);
  if (difficulty || !word) return difficulty;
  throw new InputError(
    `"${word.slice(0, 40)}" is not a difficulty. ${suggest(word.slice(0, 40), DIFFICULTIES)} ` +
      "If this column means something else, rename it.",
    place,
  );
}
