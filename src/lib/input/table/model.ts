import { whole } from "../../text/format.ts";
import { InputError, type Place } from "../errors.ts";
import { suggest } from "../names.ts";

const MOST_ROWS = 200_000;
export const MOST_CELLS = 4_000_000;

export interface DataTable {
  columns: string[];
  /** Without the empty ones. */
  rows: Row[];
  /** What separates a CSV's cells, which hints at how it writes numbers. Null for JSON. */
  separator: string | null;
}

export interface Row {
  /** Where it starts in the file. */
  line: number;
  /** One for every column. A missing or null value is "", and a JSON list or object stays JSON. Accents are composed. */
  cells: Record<string, string>;
  /** In a JSON file, the columns whose value here is a list or an object, and not text that looks like one. */
  structured?: string[];
}

/** A column that matches one of these but for letter case, spaces and punctuation takes this spelling. */
export interface ColumnNames {
  required: readonly string[];
  optional?: readonly string[];
  /** Other names, each with the column that it stands for where the table lacks that column. */
  aliases?: Readonly<Record<string, string>>;
}

/** Gives the header's names as the caller spells them. */
export function nameColumns(
  header: readonly string[],
  { required, optional = [], aliases = {} }: ColumnNames,
): string[] {
  const names = header.map((name) => name.trim().normalize());
  const taken = new Set<number>();
  const own = [...required, ...optional].map((name) => [name, name] as const);
  const loosened = names.map(loosen);
  for (const [spelling, column] of [...own, ...Object.entries(aliases)]) {
    const exact = names.indexOf(column);
    const at = exact >= 0 ? exact : loosened.findIndex((name, index) => name === loosen(spelling) && !taken.has(index));
    if (at < 0) continue;
    names[at] = column;
    taken.add(at);
  }
  return names;
}

export function checkColumns(columns: readonly string[], { required }: ColumnNames, place: Place): void {
  const named = columns.filter(Boolean);
  const missing = required.find((name) => !named.includes(name));
  if (missing !== undefined) {
    const others = named.filter((name) => !required.includes(name)).map((name) => name.slice(0, 60));
    const advice = others.length > 0 ? ` If it has another name here, rename it. ${suggest(missing, others)}` : "";
    throw new InputError(`this table has no column "${missing}".${advice}`, place);
  }
  const seen = new Set<string>();
  for (const name of named) {
    if (seen.has(name)) throw new InputError(`two columns are named "${name}". Rename or remove one.`, place);
    seen.add(name);
  }
}

export function checkSize(rows: number, cells: number, file: string): void {
  if (rows <= MOST_ROWS && cells <= MOST_CELLS) return;
  const [count, what] = rows > MOST_ROWS ? [MOST_ROWS, "rows"] : [MOST_CELLS, "cells"];
  throw new InputError(`this table is over the limit of ${whole(count)} ${what}. Split it.`, { file });
}

function loosen(name: string): string {
  return name.toLowerCase().replaceAll(/[\s_().:-]/g, "");
}
