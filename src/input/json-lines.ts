import { countOf } from "./count.ts";
import { InputError } from "./errors.ts";
import { isObject, parseJson } from "./json.ts";
import { type ColumnNames, type Table, checkColumns, checkSize, nameColumns } from "./table-model.ts";

/** Each line is an object, and each key that any line has is a column. */
export function readJsonLines(text: string, names: ColumnNames, file: string): Table {
  checkSize(0, countOf(text, "\n"), file);
  const records: { line: number; cells: Map<string, string> }[] = [];
  const columns = new Set<string>();
  for (const [index, source] of text.split("\n").entries()) {
    if (/^\s*(```\w*)?$/.test(source.trimEnd())) continue;
    const place = { file, line: index + 1 };
    const record = parseJson(source.trim(), place);
    if (!isObject(record)) throw new InputError('expected one JSON object on each line, such as {"id": "a"}.', place);
    const keys = Object.keys(record);
    checkSize(records.length + 1, (records.length + 1) * Math.max(columns.size, keys.length), file);
    const named = nameColumns(keys, names);
    for (const name of named) columns.add(name);
    records.push({ line: place.line, cells: new Map(keys.map((key, at) => [named[at] ?? key, cellOf(record[key])])) });
  }
  checkSize(records.length, records.length * columns.size, file);
  const all = [...columns];
  checkColumns(all, names, { file, line: records[0]?.line });
  const rows = records
    .filter(({ cells }) => cells.size > 0)
    .map(({ line, cells }) => ({ line, cells: Object.fromEntries(all.map((name) => [name, cells.get(name) ?? ""])) }));
  return { columns: all, rows, separator: null };
}

function cellOf(value: unknown): string {
  if (value === null) return "";
  return typeof value === "string" ? value.normalize() : JSON.stringify(value);
}
