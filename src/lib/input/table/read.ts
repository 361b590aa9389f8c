import { extname } from "node:path";
import { TextDecoder, getBOMEncoding } from "@exodus/bytes/encoding-lite.js";
import { InputError } from "../errors.ts";
import { MEGABYTE, readBytes } from "../text.ts";
import { countOf } from "./count.ts";
import { readCsv } from "./csv.ts";
import { readJsonLines } from "./json-lines.ts";
import { type ColumnNames, MOST_CELLS, type Table, checkSize } from "./model.ts";

export { toCsv } from "./csv.ts";
export type { Row, Table } from "./model.ts";

const MOST_TABLE_BYTES = 64 * MEGABYTE;

export interface TableOptions extends ColumnNames {
  /** The name to show in errors, where the path is a temporary copy. */
  shownAs?: string;
}

/** Reads CSV, TSV or JSON Lines (`.jsonl`, `.ndjson`) as people and spreadsheets save them. */
export async function readTable(path: string, options: TableOptions): Promise<Table> {
  const file = options.shownAs ?? path;
  const text = await decode(readBytes(path, { maxBytes: MOST_TABLE_BYTES, shownAs: file }), file);
  if (text.trim() === "") throw new InputError("this file is empty. Save or export it again.", { file });
  const read = [".jsonl", ".ndjson"].includes(extname(path).toLowerCase()) ? readJsonLines : readCsv;
  checkSize(0, Math.max(countOf(text, "\n", MOST_CELLS), countOf(text, "\r", MOST_CELLS)), file);
  // One spelling of line ends, so that fingerprints do not depend on who saved the file.
  return read(text.replaceAll(/\r\n?/g, "\n"), options, file);
}

async function decode(bytes: Buffer, file: string): Promise<string> {
  const { detect } = await import("jschardet");
  const { encoding } = detect(bytes, { detectEncodings: ["utf-8", "utf-8-sig", "utf-16", "cp1252"] });
  try {
    const label = getBOMEncoding(bytes) ?? String(encoding);
    return new TextDecoder(label, { fatal: true }).decode(bytes);
  } catch {
    throw new InputError("this is not a text file in a known encoding. Save it as CSV in UTF-8.", { file });
  }
}
