import { MEGABYTE } from "../input/text.ts";
import { joinEnds } from "../text/cut.ts";

/** How much of a stream's start is kept, and as much of its end. */
const KEPT_BYTES = MEGABYTE / 2;
const LONGEST_LINE_BYTES = 16 * MEGABYTE;
const NEWLINE = 0x0a;

export interface Output {
  add(chunk: Buffer): void;
  end(): string;
}

/** Collects a stream in fixed memory. */
export function collectOutput(onLine?: (line: string) => void): Output {
  const lines = onLine && splitLines(onLine);
  const start: Buffer[] = [];
  let size = 0;
  let ring: Buffer | undefined;
  return {
    add(chunk) {
      lines?.add(chunk);
      const room = Math.min(Math.max(KEPT_BYTES - size, 0), chunk.length);
      if (room > 0) start.push(chunk.subarray(0, room));
      size += room;
      for (let from = room; from < chunk.length;) {
        ring ??= Buffer.allocUnsafeSlow(KEPT_BYTES);
        const copied = chunk.copy(ring, size % KEPT_BYTES, from);
        from += copied;
        size += copied;
      }
    },
    end() {
      lines?.end();
      if (!ring) return Buffer.concat(start).toString();
      if (size <= 2 * KEPT_BYTES) return Buffer.concat([...start, ring.subarray(0, size - KEPT_BYTES)]).toString();
      const oldest = size % KEPT_BYTES;
      const last = Buffer.concat([ring.subarray(oldest), ring.subarray(0, oldest)]);
      return joinEnds(Buffer.concat(start).toString(), last.toString());
    },
  };
}

/** `readline` would hold a line of any length. Of a line over the limit, this passes on nothing. */
function splitLines(onLine: (line: string) => void): { add(chunk: Buffer): void; end(): void } {
  // One buffer serves every line: spent ones would pile up outside the heap, where they prompt no collection.
  let line = Buffer.alloc(0);
  let size = 0;
  const keep = (part: Buffer): void => {
    const from = size;
    size += part.length;
    if (size > LONGEST_LINE_BYTES) return;
    if (size > line.length) line = Buffer.concat([line.subarray(0, from)], Math.min(2 * size, LONGEST_LINE_BYTES));
    part.copy(line, from);
  };
  const flush = (): void => {
    if (size <= LONGEST_LINE_BYTES) onLine(line.toString("utf8", 0, size).replace(/\r$/, ""));
    size = 0;
  };
  return {
    add(chunk) {
      let from = 0;
      for (let end = chunk.indexOf(NEWLINE); end !== -1; end = chunk.indexOf(NEWLINE, from)) {
        keep(chunk.subarray(from, end));
        flush();
        from = end + 1;
      }
      keep(chunk.subarray(from));
    },
    end() {
      if (size > 0) flush();
    },
  };
}
