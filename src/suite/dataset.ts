import { DIFFICULTIES, type Difficulty } from "../decide/model.ts";
import { InputError, type Place } from "../input/errors.ts";
import { fingerprintOf } from "../input/hash.ts";
import { suggest } from "../input/names.ts";
import type { Row } from "../input/table.ts";
import { type Case, sampleOf } from "./dataset-sample.ts";
import { type RowTask, columnsOf, taskOf, variablesOf } from "./dataset-task.ts";
import type { RawTask } from "./task-schema.ts";

const MOST_ROWS_USED = 20_000;
const MOST_CHARACTERS = 64_000_000;

/** A task for each row of the template's dataset, in order of id, so that the order of the rows decides nothing. */
export async function expandDataset(template: RawTask, file: { path: string; shownAs: string }): Promise<RowTask[]> {
  const { dataset } = template;
  if (!dataset) return [template];
  const refuse = (problem: string): InputError => new InputError(problem, { file: file.shownAs });
  const named = columnsOf(template);
  const { readTable } = await import("../input/table.ts");
  const table = await readTable(file.path, {
    required: [...new Set([...named, ...[dataset.id, dataset.tags, dataset.difficulty].flatMap((name) => name ?? [])])],
    optional: ["id", "tags", "difficulty"],
    shownAs: file.shownAs,
  });
  if (table.rows.length === 0) throw refuse(`task "${template.id}" needs rows, and this has only a header. Add some.`);

  const order = new Intl.Collator("en", { numeric: true });
  const { id = "id", tags = "tags", difficulty = "difficulty" } = dataset;
  const variables = variablesOf(template, table.columns, [tags, difficulty], file.shownAs);
  const used = [...new Set([...named, ...variables.named])].sort((a, b) => order.compare(a, b));
  if (used.length === 0) {
    throw refuse(
      `task "${template.id}" uses no column, so all rows would give one task. Put {{column}} in its prompt.`,
    );
  }
  const caseOf = ({ line, cells }: Row): Case => {
    const place = { file: file.shownAs, line };
    const key = cells[id]?.trim() ?? fingerprintOf(used.map((name) => cells[name])).slice(0, 10);
    if (key === "") throw new InputError(`this row has nothing under "${id}". Give it an id of its own.`, place);
    return { key, cells, place, tags: tagsOf(cells[tags]), difficulty: difficultyOf(cells[difficulty], place) };
  };
  const cases = sampleOf(distinct(table.rows.map(caseOf), [...used, ...variables.all.keys()]), dataset.sample, refuse);
  if (cases.length > MOST_ROWS_USED) {
    throw refuse(`${cases.length} rows are over the limit of ${MOST_ROWS_USED} tasks. Add \`sample\` to the dataset.`);
  }

  let left = MOST_CHARACTERS;
  const spend = (characters: number): void => {
    if ((left -= characters) >= 0) return;
    throw refuse(`the tasks of these rows are over the limit of 64 million characters. Add \`sample\` to the dataset.`);
  };
  return cases.sort((a, b) => order.compare(a.key, b.key)).map((each) => taskOf(template, each, variables.all, spend));
}

/** Logs of past cases repeat themselves, so a row that gives the same task again is passed over. */
function distinct(cases: Case[], columns: string[]): Case[] {
  const byKey = new Map<string, Case>();
  for (const each of cases) {
    const first = byKey.get(each.key);
    if (!first) byKey.set(each.key, each);
    else if (columns.some((name) => first.cells[name] !== each.cells[name])) {
      throw new InputError(
        `this row and line ${first.place.line} differ, but both have the id "${each.key}". ` +
          "Give each row its own in the `id` column.",
        each.place,
      );
    } else first.tags = [...new Set([...first.tags, ...each.tags])].sort();
  }
  return [...byKey.values()];
}

/** `a, b`, `a; b`, `a|b`, or a JSON list. */
function tagsOf(cell = ""): string[] {
  const list = cell.trim().startsWith("[") ? cell.replaceAll(/[[\]"']/g, "") : cell;
  const tags = list.split(/[,;|\n]/).map((tag) => tag.trim());
  return [...new Set(tags.filter(Boolean))].sort();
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
