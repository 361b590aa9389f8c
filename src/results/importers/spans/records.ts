import { closeSync, openSync, readSync } from "node:fs";
import { getBOMEncoding } from "@exodus/bytes/encoding-lite.js";
import { MEGABYTE, decodeText } from "../../../lib/input/text.ts";

const MOST_DEPTH = 200;
const LONGEST_KEY = 32;
const [QUOTE, BACKSLASH, NEWLINE, BRACE, BRACKET, END_BRACE, END_BRACKET] = Buffer.from('"\\\n{[}]');
const CUT_SHORT = "this JSON is cut short. Export it again.";

export interface EncodedFile {
  path: string;
  encoding: string;
}

/** Where a JSON object is in a file, in code units of its encoding. With `problem`, it is where the file is damaged. */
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
  file: EncodedFile,
  isRecord: (listKey: string | undefined, depth: number) => boolean,
): Generator<Extent> {
  /** For each open list its key, and undefined for each open object. */
  const open: (string | undefined)[] = [];
  let record: (Extent & { depth: number }) | undefined;
  let [line, topLine, key, inText, escaped, skipping, stray] = [1, 1, "", false, false, false, 0];
  let oneValuePerLine = /\.(jsonl|ndjson)$/i.test(file.path);
  let offset = -1;
  const damage = (problem: string): Extent => {
    const extent = { offset: record?.offset ?? offset, length: offset - (record?.offset ?? offset), line, problem };
    [open.length, record, inText, escaped] = [0, undefined, false, false];
    return extent;
  };

  for (const chunk of chunksOf(file)) {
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

function* chunksOf({ path, encoding }: EncodedFile): Generator<Uint8Array | Uint16Array> {
  const buffer = Buffer.alloc(MEGABYTE);
  const descriptor = openSync(path, "r");
  try {
    for (let size; (size = readSync(descriptor, buffer)) > 0;) {
      if (encoding === "utf-16be") buffer.swap16();
      yield encoding === "utf-8" ? buffer.subarray(0, size) : new Uint16Array(buffer.buffer, 0, size >> 1);
    }
  } finally {
    closeSync(descriptor);
  }
}

export function readExtent(file: EncodedFile, { offset, length }: Pick<Extent, "offset" | "length">): string {
  const bytes = readRange(file.path, inBytes(file, offset), inBytes(file, length));
  return file.encoding === "utf-8" ? bytes.toString() : decodeText(bytes, file);
}

export function inBytes({ encoding }: EncodedFile, units: number): number {
  return encoding === "utf-8" ? units : 2 * units;
}

/** Windows PowerShell saves a command's output as UTF-16, with a byte order mark. */
export function encodedFile(path: string): EncodedFile {
  return { path, encoding: getBOMEncoding(readRange(path, 0, 3)) ?? "utf-8" };
}

function readRange(path: string, offset: number, length: number): Buffer {
  const buffer = Buffer.allocUnsafe(length);
  const descriptor = openSync(path, "r");
  try {
    return buffer.subarray(0, readSync(descriptor, buffer, 0, length, offset));
  } finally {
    closeSync(descriptor);
  }
}
