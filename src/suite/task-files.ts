import { existsSync } from "node:fs";
import { posix } from "node:path";
import picomatch from "picomatch";
import * as z from "zod";
import { InputError, type Place } from "../lib/input/errors.ts";
import { fingerprintOf } from "../lib/input/hash.ts";
import { isFolder, isWithin, leaves, withinAny } from "../lib/input/paths.ts";
import { filesAt } from "./folder-index.ts";
import type { Tree } from "./tree.ts";

const pathSchema = z.string().min(1);

const entrySchema = z.union([
  pathSchema,
  z.strictObject({
    from: pathSchema.describe("A file or a folder."),
    to: pathSchema
      .optional()
      .describe("Its path in the workspace. By default the file's name, or the workspace itself."),
    exclude: z.array(pathSchema).optional().describe("Globs of what to leave out, from that folder."),
  }),
  z.strictObject({
    to: pathSchema.describe("A path in the workspace."),
    text: z.string().describe("The file's text."),
  }),
]);

export const filesSchema = z.union([...entrySchema.options, z.array(entrySchema).min(1)]);

export type FileEntry = z.output<typeof entrySchema>;

/** A file of the repository, by its path from the root, or text. */
type Content = string | { text: string };

export interface GatheredFiles {
  dir: string;
  hash: string;
  /** The repository's files or folders that it was made from, from its root. */
  paths: string[];
}

/**
 * Makes one folder from a task's entries. A later entry replaces an earlier one's file. A folder comes without the
 * `answerKeys` below it.
 */
export function gatherFiles(
  given: FileEntry | FileEntry[],
  tree: Tree,
  place: Place,
  answerKeys: string[],
): GatheredFiles {
  if (typeof given === "string" && !isFile(tree, given, place)) {
    const found = tree.find(given, "folder", place);
    if (keysBelow(found, tree, answerKeys).length === 0) {
      const folder = tree.folderAt(found);
      return { ...folder, paths: [found, ...folder.linked] };
    }
  }
  const files = new Map([given].flat().flatMap((entry) => contentsOf(entry, tree, place, answerKeys)));
  for (const path of files.keys()) {
    if (path === "." || posix.isAbsolute(path) || leaves(path) || path.includes("\0")) {
      throw new InputError(`"${path}" is not a file's path inside the workspace. Change \`to\`.`, place);
    }
    for (let folder = posix.dirname(path); folder !== "."; folder = posix.dirname(folder)) {
      if (files.has(folder)) throw new InputError(`"${folder}" would be both a file and a folder. Rename one.`, place);
    }
  }
  const hashOf = (content: Content): unknown =>
    typeof content === "string" ? tree.snapshot.files.get(content) : content;
  const hash = fingerprintOf(Object.fromEntries([...files].map(([path, content]) => [path, hashOf(content)])));
  const paths = [...files.values()].filter((content) => typeof content === "string");
  return { dir: tree.copyOf([...files], hash), hash, paths };
}

function contentsOf(entry: FileEntry, tree: Tree, place: Place, answerKeys: string[]): [string, Content][] {
  const given: Exclude<FileEntry, string> = typeof entry === "string" ? { from: entry } : entry;
  const target = (...parts: string[]): string => posix.join(...parts, ".").replaceAll("\\", "/");
  if ("text" in given) return [[target(given.to), { text: given.text }]];
  const { from, to, exclude = [] } = given;
  if (isFile(tree, from, place)) {
    const name = to === undefined || /(^\.|\/)$/.test(to) ? posix.basename(from) : "";
    return [[target(to ?? ".", name), tree.find(from, "file", place)]];
  }
  const folder = tree.find(from, "folder", place);
  const patterns = exclude.map((pattern) => target(pattern)).flatMap((pattern) => [pattern, `${pattern}/**`]);
  const isExcluded = picomatch(patterns, { dot: true });
  const isKey = withinAny(keysBelow(folder, tree, answerKeys));
  return [...tree.sourcesIn(folder)]
    .filter(([name, file]) => !isExcluded(name) && !isKey(file))
    .map(([name, file]) => [target(to ?? ".", name), file]);
}

function keysBelow(folder: string, { snapshot }: Tree, answerKeys: string[]): string[] {
  return answerKeys.filter((key) => key !== folder && isWithin(folder, key) && filesAt(snapshot.files, key).length > 0);
}

function isFile(tree: Tree, path: string, place: Place): boolean {
  const inside = tree.absolute(tree.inside(path, place));
  return existsSync(inside) && !isFolder(inside);
}
