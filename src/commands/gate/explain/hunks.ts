import { structuredPatch } from "diff";
import type { Snapshot } from "../../../git/snapshot.ts";
import { MEGABYTE } from "../../../lib/input/text.ts";
import { readInside } from "../../../lib/process/confined.ts";

/** A run of changed lines, with no context. */
export interface Hunk {
  file: string;
  /** Where it starts in the new file. Unset where the change deletes the file. */
  line: number | undefined;
  /** How many lines come before it in each file. */
  start: { before: number; after: number };
  removed: string[];
  added: string[];
}

const LARGEST_FILE = MEGABYTE;
const MOST_CHANGED_LINES = 2000;
const LINES_PER_SIDE = 6;
const LONGEST_LINE = 240;

/** None for a file that is binary, too large or too changed to compare. `oldName` is that of a renamed file. */
export function hunksOf(file: string, base: Snapshot, head: Snapshot, oldName: string = file): Hunk[] {
  const [before, after] = [textOf(base, oldName), textOf(head, file)];
  if (before === undefined || after === undefined) return [];
  const options = { context: 0, maxEditLength: MOST_CHANGED_LINES };
  const lastLine = Math.max(1, after.split("\n").length - 1);
  return (structuredPatch(file, file, before, after, "", "", options)?.hunks ?? []).map(
    ({ oldStart, newStart, lines }) => ({
      file,
      line: head.files.has(file) ? Math.min(Math.max(1, newStart), lastLine) : undefined,
      start: { before: oldStart - 1, after: newStart - 1 },
      removed: lines.filter((line) => line.startsWith("-")).map((line) => line.slice(1)),
      added: lines.filter((line) => line.startsWith("+")).map((line) => line.slice(1)),
    }),
  );
}

/** A few lines of each side, as a diff shows them. A long line is cut to where it differs from the other side's. */
export function diffText({ removed, added }: Pick<Hunk, "removed" | "added">): string {
  const side = (mark: string, lines: string[], others: string[]): string[] => [
    ...lines.slice(0, LINES_PER_SIDE).map((line, index) => `${mark} ${excerptOf(line, others[index] ?? "")}`),
    ...(lines.length > LINES_PER_SIDE ? [`${mark} … and ${lines.length - LINES_PER_SIDE} more`] : []),
  ];
  return [...side("-", removed, added), ...side("+", added, removed)].join("\n");
}

/** The hunk from one of its lines on, where that line would otherwise not be shown. */
export function focusedOn(hunk: Hunk, side: "added" | "removed", index: number): Hunk {
  const line = hunk.line !== undefined && side === "added" ? hunk.line + index : hunk.line;
  if (index < LINES_PER_SIDE) return { ...hunk, line };
  return { ...hunk, line, removed: hunk.removed.slice(index), added: hunk.added.slice(index) };
}

function excerptOf(line: string, other: string): string {
  if (line.length <= LONGEST_LINE) return line;
  const characters = Array.from(line);
  const others = Array.from(other);
  const at = characters.findIndex((character, index) => character !== others[index]);
  const from = Math.max(0, (at < 0 ? characters.length : at) - LONGEST_LINE / 2);
  const to = from + LONGEST_LINE;
  return `${from > 0 ? "…" : ""}${characters.slice(from, to).join("")}${to < characters.length ? "…" : ""}`;
}

/** Undefined for a file that is binary or too large. */
export function bytesOf({ dir }: Snapshot, file: string): Buffer | undefined {
  const read = readInside(dir, file, LARGEST_FILE);
  return "bytes" in read && !read.bytes.includes(0) ? read.bytes : undefined;
}

function textOf(snapshot: Snapshot, file: string): string | undefined {
  if (!snapshot.files.has(file)) return "";
  return bytesOf(snapshot, file)
    ?.toString()
    .replaceAll("\r\n", "\n")
    .replace(/(?<=[^\n])$/, "\n");
}
