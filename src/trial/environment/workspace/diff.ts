import { lstatSync, readFileSync, readlinkSync } from "node:fs";
import { type StructuredPatchHunk, formatPatch, structuredPatch } from "diff";
import { codeOf } from "../../../lib/input/errors.ts";
import { MEGABYTE } from "../../../lib/input/text.ts";
import { weightsOf } from "../../../lib/text/file-weights.ts";
import type { Redact } from "../../redact.ts";
import type { FileChange } from "./changes.ts";

const LARGEST_FILE = MEGABYTE / 4;
const LONGEST_DIFF = MEGABYTE;
const MOST_FILES = 1000;
/** Finding the shortest diff takes the square of this. Past it, the file is shown as replaced. */
const MOST_EDITS = 1000;

/** One side of a change: its text, or why there is none to show. */
type Side = { mode: string; text: string } | { mode: string; note: string };

/** A unified diff as git writes it. Past its limits, what it leaves out is generated files and crowded folders. */
export function diffOf(changes: Iterable<FileChange>, redact: Redact): string {
  const all = [...changes];
  const weights = weightsOf(all.map(({ path }) => path));
  const patches: string[] = [];
  let length = 0;
  for (const index of [...all.keys()].sort((a, b) => weights[b]! - weights[a]!).slice(0, MOST_FILES)) {
    patches[index] = patchOf(all[index]!, redact, length < LONGEST_DIFF);
    length += patches[index].length;
  }
  const note = all.length > MOST_FILES ? `More than ${MOST_FILES} files changed. The rest are left out.\n` : "";
  return patches.join("") + note;
}

function patchOf(change: FileChange, redact: Redact, withText: boolean): string {
  const [before, after] = [change.before, change.after].map((path) => (path ? sideOf(path, withText) : undefined));
  const name = redact(change.path);
  const format = (hunks: StructuredPatchHunk[]): string =>
    formatPatch({
      isGit: true,
      isCreate: !before,
      isDelete: !after,
      oldFileName: before ? `a/${name}` : "/dev/null",
      newFileName: after ? `b/${name}` : "/dev/null",
      oldHeader: undefined,
      newHeader: undefined,
      ...(before?.mode !== after?.mode && { oldMode: before?.mode, newMode: after?.mode }),
      hunks,
    });

  const unshown = [after, before].find((side) => side && "note" in side);
  if (unshown && "note" in unshown) return `${format([])}Not shown: ${unshown.note}.\n`;
  // Redacted before the lines get their marks, which would break up a secret that spans several.
  const [was = "", is = ""] = [before, after].map((side) => (side && "text" in side ? redact(side.text) : ""));
  return format(was === is ? [] : hunksOf(was, is));
}

function hunksOf(was: string, is: string): StructuredPatchHunk[] {
  const patch = was && is && structuredPatch("", "", was, is, "", "", { context: 3, maxEditLength: MOST_EDITS });
  if (patch) return patch.hunks;
  const [removed, added] = [marked("-", was), marked("+", is)];
  const lines = [...removed.lines, ...added.lines];
  return [{ oldStart: 1, oldLines: removed.count, newStart: 1, newLines: added.count, lines }];
}

function marked(mark: string, text: string): { count: number; lines: string[] } {
  if (text === "") return { count: 0, lines: [] };
  const lines = text.replace(/\n$/, "").split("\n");
  const ending = text.endsWith("\n") ? [] : [String.raw`\ No newline at end of file`];
  return { count: lines.length, lines: [...lines.map((line) => mark + line), ...ending] };
}

function sideOf(path: string, withText: boolean): Side {
  let mode = "100644";
  try {
    const stats = lstatSync(path);
    if (stats.isSymbolicLink()) return { mode: "120000", text: readlinkSync(path) };
    if (!stats.isFile())
      return { mode, note: stats.isDirectory() ? "a folder that cannot be read" : "a pipe or a socket" };
    if (stats.mode & 0o100) mode = "100755";
    if (!withText) return { mode, note: "the diff is too long" };
    if (stats.size > LARGEST_FILE) return { mode, note: `a file of ${stats.size} bytes` };
    const bytes = readFileSync(path);
    return bytes.includes(0)
      ? { mode, note: `a binary file of ${stats.size} bytes` }
      : { mode, text: bytes.toString() };
  } catch (error) {
    return { mode, note: `a file that cannot be read (${codeOf(error)})` };
  }
}
