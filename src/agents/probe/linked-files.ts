import { join, posix } from "node:path";
import { globSync } from "tinyglobby";
import { isWithin, leaves } from "../../lib/input/paths.ts";
import { findInside, readInside } from "../../lib/process/confined.ts";
import { LARGEST_SKILL } from "./skill.ts";

const MOST_LINKED = 2000;

/** A path that starts with `../`, wherever it is written, or any relative target of a Markdown link. */
const LINK = /(?<![\w./-])(?:\.\.\/)+[\w@][\w@./-]*|(?<=\]\()[\w.][\w@./-]*(?=[)#])/g;

/**
 * For each skill, the files and folders outside it that its Markdown refers to, such as `../../tools/REGISTRY.md`,
 * and those that they refer to in turn. Paths start at the source's root. Other skills are never among them.
 */
export function linkedFiles(source: string, skills: string[]): Map<string, string[]> {
  const links = new Map<string, string[]>();
  const linksOf = (file: string): string[] => {
    if (!links.has(file)) links.set(file, readLinks(source, file));
    return links.get(file)!;
  };
  const isShared = (path: string): boolean => !skills.some((skill) => isWithin(skill, path) || isWithin(path, skill));
  const follow = (skill: string): string[] => {
    const found = findInside(source, skill);
    if (skill === "." || "problem" in found || !found.stats.isDirectory()) return [];
    const own = globSync("**/*.md", {
      cwd: join(source, skill),
      ignore: ["evals", "**/node_modules"],
      followSymbolicLinks: false,
    });
    const linked = new Set(own.flatMap((file) => linksOf(posix.join(skill, file))).filter(isShared));
    for (const path of linked) {
      if (linked.size > MOST_LINKED) break;
      if (path.endsWith(".md")) for (const next of linksOf(path).filter(isShared)) linked.add(next);
    }
    return [...linked].sort();
  };
  return new Map(skills.map((skill) => [skill, follow(skill)]));
}

function readLinks(source: string, file: string): string[] {
  const read = readInside(source, file, LARGEST_SKILL);
  const written = new Set("bytes" in read ? read.bytes.toString().match(LINK) : []);
  return [...written]
    .map((link) => posix.join(posix.dirname(file), link.replace(/\.+$/, ""), "."))
    .filter((path) => !leaves(path) && !("problem" in findInside(source, path)));
}
