import { posix } from "node:path";
import { leaves } from "../../lib/input/paths.ts";
import { findInside, readInside } from "../../lib/process/confined.ts";
import { LARGEST_SKILL } from "./skill.ts";

const MOST_IMPORTED = 200;
/** `@docs/rules.md`, which Claude Code and Gemini CLI replace with that file unless it is in code. */
const IMPORT = /```[^]*?```|`[^`\n]*`|(?<!\S)@([\w.][\w./-]*\w)/g;

/** The files that an instructions file imports, and those that they import. Paths start at the source's root. */
export function importedFiles(source: string, instructions: string): string[] {
  const files = new Set([instructions]);
  for (const file of files) {
    if (files.size > MOST_IMPORTED) break;
    withImportsAt(source, file, (path) => (files.add(path), path));
  }
  return [...files].slice(1);
}

/** A file's text, in which each import of a file of the source has the path that `placeOf` gives. */
export function withImportsAt(source: string, file: string, placeOf: (path: string) => string): string {
  const [found, read] = [findInside(source, file), readInside(source, file, LARGEST_SKILL)];
  if ("problem" in found || "problem" in read) return "";
  return read.bytes.toString().replace(IMPORT, (whole, written?: string) => {
    const path = posix.join(posix.dirname(found.path), written ?? "");
    const target = written === undefined || leaves(path) ? undefined : findInside(source, path);
    return target && "stats" in target && target.stats.isFile() ? `@${placeOf(path)}` : whole;
  });
}
