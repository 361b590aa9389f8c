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
  return tableOf(parseJsonLines(text, file, NUMBER_MARK), names, file);
}

/** A list of objects, alone or as the one list in an object. A `.json` file may also hold JSON Lines. */
export function readJson(text: string, names: ColumnNames, file: string): DataTable {
  if (/^\s*\{.*\}[ \t]*\n\s*\{/.test(text)) return readJsonLines(text, names, file);
  const data = parseJson(text, { file }, { values: 0, numberMark: NUMBER_MARK });
  const isRows = (value: unknown): value is unknown[] => Array.isArray(value) && value.every(isObject);
  const [rows, ...others] = (isObject(data) ? Object.values(data) : [data]).filter(isRows);
  if (!rows || others.length > 0)
    throw new InputError("expected one list of JSON objects, one for each row.", { file });
  const lines = linesOfItems(text, Array.isArray(data) ? 1 : 2);
  return tableOf(
    rows.map((value, index) => ({ line: lines[index] ?? 1, value })),
    names,
    file,
  );
}

/** The line on which each object starts that is an item of a list at this depth. */
function linesOfItems(text: string, depth: number): number[] {
  const [lines, open]: [number[], string[]] = [[], []];
  let line = 1;
  for (let at = 0; at < text.length; at++) {
    const character = text[at]!;
    if (character === '"') {
      for (at++; text[at] !== '"'; at++) if (text[at] === "\\") at++;
    } else if (character === "\n") line++;
    else if (character === "]" || character === "}") open.pop();
    else if (character === "[" || character === "{") {
      if (character === "{" && open.length === depth && open.at(-1) === "[") lines.push(line);
      open.push(character);
    }
  }
  return lines;
}

function tableOf(values: Iterable<{ line: number; value: unknown }>, names: ColumnNames, file: string): DataTable {
  const namings = new Map<string, string[]>();
  const records: { line: number; named: string[]; texts: string[]; structured: string[] }[] = [];
  const columns = new Set<string>();
  for (const { line, value: record } of values) {
    const place = { file, line };
    if (!isObject(record)) throw new InputError(`${EXPECTED}.`, place);
    const keys = Object.keys(record);
    checkSize(records.length + 1, (records.length + 1) * Math.max(columns.size, keys.length), file);
    const named = once(namings, JSON.stringify(keys), () => nameColumns(keys, names));
    for (const name of named) columns.add(name);
    const structured = named.filter((_, at) => typeof record[keys[at]!] === "object" && record[keys[at]!] !== null);
    records.push({ line, structured, named, texts: keys.map((key) => cellOf(record[key])) });
  }
  checkSize(records.length, records.length * columns.size, file);
  const all = [...columns];
  checkColumns(all, names, { file, line: records[0]?.line });
  const rows = records
    .filter(({ texts }) => texts.length > 0)
    .map(({ line, named, texts, structured }) => {
      const given = new Map(named.map((name, at) => [name, texts[at]]));
      const cells = Object.fromEntries(all.map((name) => [name, given.get(name) ?? ""]));
      return structured.length > 0 ? { line, cells, structured } : { line, cells };
    });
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
