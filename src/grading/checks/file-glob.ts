import { posix } from "node:path";
import picomatch from "picomatch";
import { listOf } from "../text.ts";

/** One path is a glob only where it has a `*`, since names such as `[id].tsx` are common. */
export function isGlob(file: string | string[]): boolean {
  return typeof file !== "string" || file.includes("*");
}

/** `patterns` take files, and `matches` also leaves out what an entry that starts with `!` names. */
export function globOf(file: string | string[]): { patterns: string[]; matches: (path: string) => boolean } {
  const [patterns = [], removed = []] = [false, true].map((negated) =>
    listOf(file)
      .filter((pattern) => pattern.startsWith("!") === negated)
      .map((pattern) => posix.join(pattern.replace(/^!/, ""), ".")),
  );
  const taken = patterns.length > 0 ? patterns : ["**"];
  const ignore = removed.flatMap((pattern) => [pattern, `${pattern}/**`]);
  return { patterns: taken, matches: picomatch(taken, { dot: true, ignore }) };
}
