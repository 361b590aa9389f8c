import { CsvError, type Options, parse } from "csv-parse/sync";
import { stringify } from "csv-stringify/sync";
import { InputError } from "../errors.ts";
import { countOf, countRows } from "./count.ts";
import {
  type ColumnNames,
  MOST_CELLS,
  type Row,
  type DataTable,
  checkColumns,
  checkSize,
  nameColumns,
} from "./model.ts";

const SEPARATORS = [",", ";", "\t", "|"];
/** Stands in where there is one column, whose commas are then text. */
const NO_SEPARATOR = "\x1f";
const MOST_LINES_ABOVE_HEADER = 30;
const LONGEST_HEADER = 100_000;
const LENIENT: Options = { trim: true, relax_quotes: true, relax_column_count: true, record_delimiter: "\n" };

export function readCsv(text: string, names: ColumnNames, file: string): DataTable {
  const lines = text.split("\n", MOST_LINES_ABOVE_HEADER + 1);
  const { index, separator, columns } = findHeader(lines, names);
  checkColumns(columns, names, { file, line: index + 1 });

  const rows: Row[] = [];
  const header = split(lines[index] ?? "", separator);
  const body = text.slice(lines.slice(0, index + 1).join("\n").length + 1).replace(/\n```\s*$/, "");
  const count = countRows(body, { separator, quote: '"' });
  checkSize(count, Math.max(count * columns.length, countOf(body, separator, MOST_CELLS)), file);
  let line = index + 2;
  const take = (values: string[]): null => {
    // Joining two files leaves the second one's header among the rows.
    const isHeader = header.length > 1 && header.every((name, at) => name === values[at]);
    if (!isHeader && values.some((value) => value.trim() !== "")) rows.push(rowOf(values, columns, file, line));
    checkSize(rows.length, rows.length * columns.length, file);
    line += 1 + countOf(values.join(""), "\n");
    return null;
  };
  try {
    parse(body, { ...LENIENT, delimiter: separator, on_record: take });
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    throw new InputError('a quote in this row is not closed properly. Inside quotes, write a quote as "".', {
      file,
      line,
    });
  }
  return { columns: columns.filter(Boolean), rows, separator };
}

/** CSV whose cells a spreadsheet will not run as formulas. The first row's keys are the header. */
export function toCsv(rows: readonly Record<string, string | number | boolean | null | undefined>[]): string {
  return stringify([...rows], {
    header: true,
    escape_formulas: true,
    quoted_match: /[;\t\r\n]/,
    cast: {
      boolean: String,
      number: (value) => (value < 0 ? { value: String(value), escape_formulas: false } : String(value)),
    },
  });
}

/** The line, and the separator, that give most of the wanted names. A title or a `sep=` line above gives none. */
function findHeader(lines: string[], names: ColumnNames): { index: number; separator: string; columns: string[] } {
  const wanted = new Set([...names.required, ...(names.optional ?? [])]);
  let best = { index: 0, separator: ",", columns: [] as string[], found: 0, width: 0 };
  for (const [index, line] of lines.entries()) {
    if (/^("?sep=|```)/i.test(line)) continue;
    for (const separator of SEPARATORS) {
      const columns = nameColumns(split(line.slice(0, LONGEST_HEADER), separator), names);
      const found = new Set(columns.filter((name) => wanted.has(name))).size;
      const width = columns.filter(Boolean).length;
      // Where no name is found, the first line with several cells is the likeliest header.
      const wider = width > best.width && (index === best.index || (found === 0 && best.width < 2));
      if (found > best.found || (found === best.found && wider)) best = { index, separator, columns, found, width };
    }
  }
  return best.columns.length === 1 ? { ...best, separator: NO_SEPARATOR } : best;
}

function split(line: string, separator: string): string[] {
  try {
    return parse(line, { ...LENIENT, delimiter: separator })[0] ?? [];
  } catch {
    return [];
  }
}

function rowOf(values: string[], columns: string[], file: string, line: number): Row {
  if (values.slice(columns.length).some((value) => value !== "")) {
    throw new InputError(
      `this row has ${values.length} cells and the header has ${columns.length}. Put quotes around a cell that contains the separator.`,
      { file, line },
    );
  }
  const cells = columns.flatMap((name, index) => (name ? [[name, values[index]?.normalize() ?? ""] as const] : []));
  return { line, cells: Object.fromEntries(cells) };
}
