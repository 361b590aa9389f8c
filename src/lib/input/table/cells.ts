import { InputError } from "../errors.ts";
import type { Row, DataTable } from "./model.ts";

// Spreadsheets write TRUE and FALSE in the user's language.
const YES =
  /^(true|t|yes|y|1|1[.,]0+|pass|passed|ok|correct|success|wahr|vrai|verdadero|verdadeiro|vero|waar|ja|oui|[✓✔✅])$/;
const NO = /^(false|f|no|n|0|0[.,]0+|fail|failed|incorrect|wrong|failure|falsch|faux|falso|onwaar|nein|non|[✗✘❌])$/;
const UNKNOWN = /^(|[-–—?]|#?n\/?a|nan|null|none|unknown)$/;

const POINT = /^(\d*|[1-9]\d{0,2}(,\d{3})+)(\.\d+)?(e[+-]?\d+)?$/;
const COMMA = /^(\d*|[1-9]\d{0,2}(\.\d{3})+)(,\d+)?(e[+-]?\d+)?$/;

/** A keyword as it was meant, whatever its letter case, width or full stop. */
export function wordOf(cell: string): string {
  return cell.normalize("NFKC").replaceAll("\uFE0F", "").trim().toLowerCase().replace(/\.$/, "");
}

/** Null for a cell that is blank or says that it is unknown, and undefined for any other text. */
export function truthOf(cell: string): boolean | null | undefined {
  const word = wordOf(cell);
  if (UNKNOWN.test(word)) return null;
  return YES.test(word) ? true : NO.test(word) ? false : undefined;
}

export interface NumberColumn {
  /** What may be typed beside the number. */
  unit?: RegExp;
  whole?: boolean;
}

/**
 * Reads figures with a decimal point or a decimal comma. `1.234` could be either, so it follows the table's other
 * figures, and is refused where they do not settle it.
 */
export function numberReader<Name extends string>(
  table: DataTable,
  columns: Record<Name, NumberColumn>,
  file: string,
): (row: Row, column: Name) => number | null {
  const marks = new Set<"point" | "comma">();
  for (const { cells } of table.rows) {
    for (const [name, column] of Object.entries<NumberColumn>(columns)) {
      const { point, comma } = readings(cells[name] ?? "", column);
      if ((point === undefined) !== (comma === undefined)) marks.add(point === undefined ? "comma" : "point");
    }
  }
  if (marks.size === 0 && table.separator === ",") marks.add("point");
  const [mark] = table.separator === null ? (["point"] as const) : marks.size === 1 ? marks : [];

  return ({ cells, line }, name) => {
    const cell = cells[name] ?? "";
    if (cell === "" || UNKNOWN.test(wordOf(cell))) return null;
    const refuse = (problem: string): InputError =>
      new InputError(`"${cell.slice(0, 40)}" in column ${name} ${problem}`, { file, line });
    const { point, comma } = readings(cell, columns[name]);
    if (point === undefined || comma === undefined || point === comma) {
      const value = point ?? comma;
      if (value === undefined) throw refuse("is not a number of 0 or more. Leave the cell empty where it is unknown.");
      return value;
    }
    if (columns[name].whole && table.separator !== null) return Math.max(point, comma);
    if (mark) return mark === "point" ? point : comma;
    throw refuse(`could be ${point} or ${comma}. Save the table with commas between cells and decimal points.`);
  };
}

/** One cell's number, with its sign. Only in a table with semicolons is `1.234` in doubt. */
export function numberOf(cell: string, separator: string | null): number | undefined {
  const [, minus, rest = ""] = /^\s*(?:([-\u2212])|\+)?(.*)$/s.exec(cell)!;
  const { point, comma } = readings(rest, { unit: /\p{Sc}/u });
  if (separator === ";" && point !== undefined && comma !== undefined && point !== comma) return undefined;
  const value = point ?? comma;
  return minus && value ? -value : value;
}

function readings(cell: string, { unit }: NumberColumn): { point?: number; comma?: number } {
  // Most cells are one of these two, and a table can have millions.
  if (cell === "") return {};
  if (/^\d{1,14}$/.test(cell)) return { point: Number(cell), comma: Number(cell) };
  const digits = wordOf(cell)
    .replaceAll(/[\s'’]/g, "")
    .replace(unit ?? "", "");
  if (digits === "" || digits.length > 40) return {};
  const finite = (text: string): number | undefined => (Number(text) < 1e15 ? Number(text) : undefined);
  return {
    point: POINT.test(digits) ? finite(digits.replaceAll(",", "")) : undefined,
    comma: COMMA.test(digits) ? finite(digits.replaceAll(".", "").replace(",", ".")) : undefined,
  };
}
