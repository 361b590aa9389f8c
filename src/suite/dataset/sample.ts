import type { Difficulty } from "../../decide/model.ts";
import { once } from "../../lib/collections.ts";
import type { Place } from "../../lib/input/errors.ts";
import { fingerprintOf } from "../../lib/input/hash.ts";
import { suggest } from "../../lib/input/names.ts";
import type { Dataset } from "./schema.ts";

/** One row of a dataset. */
export interface DatasetRow {
  /** The row's own id, or a hash of the cells that its task uses. */
  key: string;
  cells: Record<string, string>;
  /** The cells that contain a list or an object, parsed. */
  data: (column: string) => object | undefined;
  /** The table's, which hints at how it writes numbers. */
  separator: string | null;
  tags: string[];
  difficulty?: Difficulty;
  place: Place;
}

/** Rows are drawn in the order of a hash of their keys, so a new or moved row leaves the others' chances alone. */
export function sampleOf(
  cases: DatasetRow[],
  sample: Dataset["sample"],
  refuse: (problem: string) => Error,
): DatasetRow[] {
  if (sample === undefined) return cases;
  const { size, perTag, tags, seed = 0 } = typeof sample === "number" ? { size: sample } : sample;
  const known = new Set(cases.flatMap((each) => each.tags));
  const unknown = tags?.find((tag) => !known.has(tag));
  if (unknown !== undefined) throw refuse(`no row has the tag "${unknown}". ${suggest(unknown, [...known])}`);
  if (perTag !== undefined && known.size === 0) {
    throw refuse("`perTag` needs tags, and no row has any. Name their column with `tags` in the dataset.");
  }

  const groups = new Map<string, Drawn[]>();
  const drawn = cases.map((row) => ({ row, lot: fingerprintOf([seed, row.key]) })).sort(byLot);
  for (const each of drawn) {
    const own = tags ? each.row.tags.filter((tag) => tags.includes(tag)) : each.row.tags;
    if (tags && own.length === 0) continue;
    const names = perTag === undefined || own.length === 0 ? [own[0] ?? ""] : own;
    for (const name of names) once(groups, name, () => []).push(each);
  }
  // Each group's first row gets position 0, so that a rare tag is in any sample with room for it.
  const queue = [...groups.values()]
    .flatMap((group) => group.slice(0, perTag).map((each, index) => ({ ...each, turn: index / group.length })))
    .sort((a, b) => a.turn - b.turn || byLot(a, b));
  return [...new Set(queue.slice(0, size).map(({ row }) => row))];
}

interface Drawn {
  row: DatasetRow;
  lot: string;
}

function byLot(a: Drawn, b: Drawn): number {
  return a.lot < b.lot ? -1 : 1;
}
