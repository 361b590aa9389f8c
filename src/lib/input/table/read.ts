import { isUtf8 } from "node:buffer";
import { extname } from "node:path";
import { InputError } from "../errors.ts";
import { MEGABYTE, type ReadOptions, decodeText, readBytes } from "../text.ts";
import { countOf } from "./count.ts";
import { readCsv } from "./csv.ts";
import { readJson, readJsonLines } from "./json-lines.ts";
import { type ColumnNames, MOST_CELLS, type DataTable, checkSize } from "./model.ts";

export { toCsv } from "./csv.ts";
export type { Row, DataTable } from "./model.ts";

const MOST_TABLE_BYTES = 64 * MEGABYTE;
const READERS: Record<string, typeof readCsv> = {
  ".json": readJson,
  ".jsonl": readJsonLines,
  ".ndjson": readJsonLines,
};

type TableOptions = ColumnNames & Pick<ReadOptions, "shownAs">;

/** Reads CSV, TSV, JSON or JSON Lines as people and spreadsheets save them. */
export async function readTable(path: string, options: TableOptions): Promise<DataTable> {
  const file = options.shownAs ?? path;
  const text = textOf(readBytes(path, { maxBytes: MOST_TABLE_BYTES, shownAs: file }), file);
  if (text.trim() === "") throw new InputError("this file is empty. Save or export it again.", { file });
  const read = READERS[extname(path).toLowerCase()] ?? readCsv;
  checkSize(0, Math.max(countOf(text, "\n", MOST_CELLS), countOf(text, "\r", MOST_CELLS)), file);
  // One spelling of line ends, so that fingerprints do not depend on who saved the file.
  return read(text.replaceAll(/\r\n?/g, "\n"), options, file);
}

/** Excel saves plain CSV as Windows-1252, in which any bytes are valid. A NUL gives a binary file away. */
function textOf(bytes: Buffer, file: string): string {
  const refusal = new InputError("this is not a text file in a known encoding. Save it as CSV in UTF-8.", { file });
  let text: string;
  try {
    text = decodeText(bytes, { encoding: isUtf8(bytes) ? "utf-8" : "windows-1252", fatal: true });
  } catch {
    throw refusal;
  }
  if (text.includes("\0")) throw refusal;
  return text;
}
