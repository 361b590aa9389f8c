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
  const [start, last]: [Buffer[], Buffer[]] = [[], []];
  let [size, lastSize] = [0, 0];
  return {
    add(chunk) {
      lines?.add(chunk);
      if (size < 2 * KEPT_BYTES) start.push(chunk);
      size += chunk.length;
      last.push(chunk);
      for (lastSize += chunk.length; lastSize - last[0]!.length >= KEPT_BYTES;) lastSize -= last.shift()!.length;
    },
    end() {
      lines?.end();
      const first = Buffer.concat(start);
      if (size <= 2 * KEPT_BYTES) return first.toString();
      return joinEnds(first.toString("utf8", 0, KEPT_BYTES), Buffer.concat(last).subarray(-KEPT_BYTES).toString());
    },
  };
}

/** `readline` would hold a line of any length. Of a line over the limit, this passes on nothing. */
function splitLines(onLine: (line: string) => void): Pick<Output, "add"> & { end(): void } {
  let [parts, size]: [Buffer[], number] = [[], 0];
  const keep = (part: Buffer): void => {
    size += part.length;
    if (size <= LONGEST_LINE_BYTES) parts.push(part);
  };
  const flush = (): void => {
    if (size <= LONGEST_LINE_BYTES) onLine(Buffer.concat(parts).toString().replace(/\r$/, ""));
    [parts, size] = [[], 0];
  };
  return {
    add(chunk) {
      let from = 0;
      for (let end; (end = chunk.indexOf(NEWLINE, from)) !== -1; from = end + 1) {
        keep(chunk.subarray(from, end));
        flush();
      }
      keep(chunk.subarray(from));
    },
    end: () => (size > 0 ? flush() : undefined),
  };
}
