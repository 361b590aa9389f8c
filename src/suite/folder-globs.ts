import { existsSync } from "node:fs";
import { posix } from "node:path";
import picomatch from "picomatch";
import { InputError, type Place } from "../lib/input/errors.ts";
import { isWithin } from "../lib/input/paths.ts";
import { pluginFolders, skillFolders } from "./folders.ts";
import type { Tree } from "./tree.ts";

/**
 * The folders that a treatment's `skills` or `plugins` name, from the root. A glob takes those that are one in this
 * commit, and an entry that starts with `!` takes some out again.
 */
export function expandFolders(
  entries: string[],
  kind: "skill" | "plugin",
  root: Tree,
  placeOf: (index: number) => Place,
): string[] {
  const inside = (entry: string, index: number): string => root.inside(entry.replace(/^!/, ""), placeOf(index));
  const removed = entries.flatMap((entry, index) => (entry.startsWith("!") ? inside(entry, index) : []));
  const isRemoved = picomatch(removed, { dot: true });
  const folders = entries.flatMap((entry, index) => {
    if (entry.startsWith("!")) return [];
    const path = inside(entry, index);
    if (!picomatch.scan(path).isGlob || existsSync(root.absolute(path))) return path;
    const matches = picomatch(path.replace(/\/SKILL\.md$/, ""));
    const found = (kind === "skill" ? skillFolders(root) : pluginFolders(root)).filter((folder) => matches(folder));
    if (found.length === 0) {
      const sign = kind === "skill" ? "SKILL.md" : ".claude-plugin/plugin.json";
      const problem = `no folder with a ${sign} matches "${entry}". A treatment's paths start at the repository's root.`;
      throw new InputError(problem, placeOf(index));
    }
    // One inside another is an example or a fixture of that one.
    return found.filter((folder) => !found.some((other) => isWithin(other, posix.dirname(folder))));
  });
  return [...new Set(folders)].filter((folder) => !isRemoved(folder));
}
