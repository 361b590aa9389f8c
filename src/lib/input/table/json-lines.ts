import { randomUUID } from "node:crypto";
import { once } from "../../collections.ts";
import { InputError } from "../errors.ts";
import { isObject, parseJson } from "../json.ts";
import { countRows } from "./count.ts";
import { type ColumnNames, type DataTable, checkColumns, checkSize, nameColumns } from "./model.ts";

const EXPECTED = "expected one JSON object on each line";
/** No file can hold it. */
const NUMBER_MARK = randomUUID();
const MARKED_NUMBER = new RegExp(`"${NUMBER_MARK}([^"]*)"`, "g");

/** Each line is an object, and each key that any line has is a column. Numbers keep their spelling, as in CSV. */
export function readJsonLines(text: string, names: ColumnNames, file: string): DataTable {
  checkSize(countRows(text), 0, file);
  const namings = new Map<string, string[]>();
  const records: { line: number; cells: Map<string, string> }[] = [];
  const columns = new Set<string>();
  for (const { line, value: record } of parseJsonLines(text, file, NUMBER_MARK)) {
    const place = { file, line };
    if (!isObject(record)) throw new InputError(`${EXPECTED}.`, place);
    const keys = Object.keys(record);
    checkSize(records.length + 1, (records.length + 1) * Math.max(columns.size, keys.length), file);
    const named = once(namings, JSON.stringify(keys), () => nameColumns(keys, names));
    for (const name of named) columns.add(name);
    records.push({ line, cells: new Map(keys.map((key, at) => [named[at] ?? key, cellOf(record[key])])) });
  }
  checkSize(records.length, records.length * columns.size, file);
  const all = [...columns];
  checkColumns(all, names, { file, line: records[0]?.line });
  const rows = records
    .filter(({ cells }) => cells.size > 0)
    .map(({ line, cells }) => ({ line, cells: Object.fromEntries(all.map((name) => [name, cells.get(name) ?? ""])) }));
  return { columns: all, rows, separator: null };
}

/** Passes over blank lines and a code fence. */
export function* parseJsonLines(
  text: string,
  file: string,
  numberMark?: string,
): Generator<{ line: number; value: unknown }> {
  const seen = { values: 0, numberMark };
  let line = 0;
  for (const [whole] of text.matchAll(/[^\r\n]*(?:\r\n?|\n|$)/g)) {
    const source = whole.trim();
    checkSize(0, ++line, file);
    if (source.startsWith("[")) throw new InputError(`${EXPECTED}, with no list around them.`, { file, line });
    if (!/^(```\w*)?$/.test(source)) yield { line, value: parseJson(source, { file, line }, seen) };
  }
}

function cellOf(value: unknown): string {
  if (value === null) return "";
  if (typeof value === "string") return value.replace(NUMBER_MARK, "").normalize();
  return JSON.stringify(value).replaceAll(MARKED_NUMBER, "$1");
}
