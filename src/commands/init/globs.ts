import { posix } from "node:path";
import picomatch from "picomatch";
import { groupBy } from "../../lib/collections.ts";

/** Globs for folders that have siblings or are likely to get some, so that one which is added later is included. */
export function folderGlobs(wanted: string[], all: string[]): string[] {
  const siblings = groupBy(wanted, (path) => posix.dirname(path));
  return globsFor(wanted, all, (path) => {
    const parent = posix.dirname(path);
    const isList = siblings.get(parent)!.length > 1 || /(^|\/)(skills|plugins)$/.test(parent);
    return isList && path !== "." && !posix.basename(path).startsWith(".") ? posix.join(parent, "*") : path;
  });
}

/** The same for eval files: `*` takes the place of the skill's or the case's folder. */
export function evalGlobs(wanted: { path: string; skill?: string }[], all: string[]): string[] {
  const skills = new Map(wanted.map(({ path, skill }) => [path, skill]));
  return globsFor([...skills.keys()], all, (path) => {
    const names = path.split("/");
    const at = /\.(md|yaml)$/.test(path) ? names.length - 2 : names.lastIndexOf(skills.get(path) ?? "");
    return at < 0 ? path : names.with(at, "*").join("/");
  });
}

/** What the globs would take and is not wanted follows them, with a `!`. */
function globsFor(wanted: string[], all: string[], globOf: (path: string) => string): string[] {
  const globs = [...new Set(wanted.map((path) => (/^[\w ./@-]+$/.test(path) ? globOf(path) : path)))].sort();
  const matches = picomatch(globs.filter((glob) => glob.includes("*")));
  const isWanted = new Set(wanted);
  return [...globs, ...all.filter((path) => matches(path) && !isWanted.has(path)).map((path) => `!${path}`)];
}
