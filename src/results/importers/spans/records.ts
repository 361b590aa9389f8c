import { closeSync, openSync, readSync } from "node:fs";
import { MEGABYTE } from "../../../lib/input/text.ts";

const MOST_DEPTH = 200;
const LONGEST_KEY = 32;
const [QUOTE, BACKSLASH, NEWLINE, BRACE, BRACKET, END_BRACE, END_BRACKET] = Buffer.from('"\\\n{[}]');
const CUT_SHORT = "this JSON is cut short. Export it again.";

/** Where a JSON object is in a file, in bytes. With `problem`, it is where the file is damaged. */
export interface Extent {
  offset: number;
  length: number;
  line: number;
  problem?: string;
}

/**
 * Finds the records in a JSON or JSON Lines file of any size, without parsing it. After a damaged line it goes on with
 * the next. `isRecord` gets the key of the list that an object is in: "" for a list at the top, undefined for no list.
 */
export function* findRecords(
  path: string,
  isRecord: (listKey: string | undefined, depth: number) => boolean,
): Generator<Extent> {
  /** For each open list its key, and undefined for each open object. */
  const open: (string | undefined)[] = [];
  let record: (Extent & { depth: number }) | undefined;
  let [line, topLine, key, inText, escaped, skipping, stray] = [1, 1, "", false, false, false, 0];
  let oneValuePerLine = /\.(jsonl|ndjson)$/i.test(path);
  let offset = -1;
  const damage = (problem: string): Extent => {
    const extent = { offset: record?.offset ?? offset, length: offset - (record?.offset ?? offset), line, problem };
    [open.length, record, inText, escaped] = [0, undefined, false, false];
    return extent;
  };

  for (const chunk of chunksOf(path)) {
    for (let at = 0; at < chunk.length; at++) {
      const byte = chunk[at]!;
      offset++;
      if (byte === NEWLINE) {
        if (inText || (oneValuePerLine && open.length > 0)) yield damage(CUT_SHORT);
        skipping = false;
        line++;
      } else if (inText) {
        if (escaped) escaped = false;
        else if (byte === BACKSLASH) escaped = true;
        else if (byte === QUOTE) inText = false;
        else if (!record && key.length < LONGEST_KEY) key += String.fromCharCode(byte);
      } else if (skipping) continue;
      else if (byte === BRACE || byte === BRACKET) {
        if (open.length === 0) [topLine, key] = [line, ""];
        if (!record && byte === BRACE && isRecord(open.at(-1), open.length)) {
          record = { offset, length: 0, line, depth: open.length };
        }
        if (open.push(byte === BRACKET ? key : undefined) <= MOST_DEPTH) continue;
        skipping = true;
        yield damage(`this JSON is over the limit of ${MOST_DEPTH} levels of nesting.`);
      } else if (open.length === 0) {
        // White space, a byte order mark and commas may come between values.
        if (byte <= 32 || byte === 44 || offset < 3) continue;
        skipping = true;
        if (line > stray + 1 || stray === 0) yield damage("expected JSON here. Remove what is not part of the export.");
        stray = line;
      } else if (byte === QUOTE) [inText, key] = [true, ""];
      else if (byte === END_BRACE || byte === END_BRACKET) {
        open.pop();
        if (open.length === 0 && topLine === line) oneValuePerLine = true;
        if (record?.depth !== open.length) continue;
        yield { offset: record.offset, length: offset + 1 - record.offset, line: record.line };
        record = undefined;
      }
    }
  }
  offset++;
  if (open.length > 0) yield damage(CUT_SHORT);
}

function* chunksOf(path: string): Generator<Buffer> {
  const buffer = Buffer.alloc(MEGABYTE);
  const descriptor = openSync(path, "r");
  try {
    for (let size; (size = readSync(descriptor, buffer)) > 0;) yield buffer.subarray(0, size);
  } finally {
    closeSync(descriptor);
  }
}

export function readExtent(path: string, { offset, length }: Pick<Extent, "offset" | "length">): string {
  const buffer = Buffer.allocUnsafe(length);
  const descriptor = openSync(path, "r");
  try {
    return buffer.toString("utf8", 0, readSync(descriptor, buffer, 0, length, offset));
  } finally {
    closeSync(descriptor);
  }
}
