import { join, posix } from "node:path";
import { globSync } from "tinyglobby";
import { once } from "../../lib/collections.ts";
import { isWithin, leaves, withinAny } from "../../lib/input/paths.ts";
import { findInside, readInside } from "../../lib/process/confined.ts";
import { LARGEST_SKILL } from "./skill.ts";

const MOST_LINKED = 2000;

/** Files that may refer to others: Markdown, scripts and a plugin's settings. */
const READ = /(\.(md|sh|py|[cm]?[jt]s)|(^|\/)(hooks|\.mcp)\.json)$/;

const LINKS = [
  // Any path that starts with `../`, also after a variable such as `${CLAUDE_SKILL_DIR}/`.
  /(?=\.\.\/)(?<=^|[^\w./-]|(?:[})"]|\$[A-Z_]{1,40})\/|(?<![\w.])\.\/)(?:\.\.\/)+[\p{L}\p{N}_@][\p{L}\p{N}_@./-]*/gu,
  // A Markdown link's target, which may have spaces between `<` and `>`.
  /(?<=\]\()[\p{L}\p{N}_.][\p{L}\p{N}_@%./-]*(?=[)# ])|(?<=\]\(<)[^<>#\n]+/gu,
  // A script's import of its neighbour.
  /(?<=["'])\.\/[\w@./-]+/g,
];

/**
 * For each skill or plugin, the files and folders outside it that it refers to, such as `../../tools/REGISTRY.md`,
 * and those that they refer to in turn. Paths start at the source's root. Other skills are never among them.
 */
export function linkedFiles(source: string, skills: string[]): Map<string, string[]> {
  const links = new Map<string, string[]>();
  const linksOf = (file: string, folders: string[]): string[] =>
    once(links, file, () => readLinks(source, file))
      .flatMap((link) => folders.map((folder) => posix.join(folder, link, ".")))
      .filter((path) => !leaves(path) && isShared(path) && !("problem" in findInside(source, path)));
  const isInSkill = withinAny(skills);
  const isShared = (path: string): boolean => !isInSkill(path) && !skills.some((skill) => isWithin(path, skill));
  const follow = (skill: string): string[] => {
    const found = findInside(source, skill);
    if (skill === "." || "problem" in found || !found.stats.isDirectory()) return [];
    const own = globSync("**", {
      cwd: join(source, skill),
      dot: true,
      ignore: ["evals", "**/node_modules"],
      followSymbolicLinks: false,
    }).map((file) => posix.join(skill, file));
    // Authors write a path from the file or from the skill's folder.
    const linked = new Set(own.flatMap((file) => linksOf(file, [posix.dirname(file), skill])));
    for (const path of linked) {
      if (linked.size > MOST_LINKED) break;
      for (const next of linksOf(path, [posix.dirname(path)])) linked.add(next);
    }
    return [...linked].sort();
  };
  return new Map(skills.map((skill) => [skill, follow(skill)]));
}

function readLinks(source: string, file: string): string[] {
  if (!READ.test(file)) return [];
  const read = readInside(source, file, LARGEST_SKILL);
  const text = "bytes" in read ? read.bytes.toString() : "";
  const written = new Set(LINKS.flatMap((link) => text.match(link) ?? []));
  return [...written].map((link) => link.replace(/\.+$/, "").replaceAll("%20", " "));
}
