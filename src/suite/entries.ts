import { posix } from "node:path";
import picomatch from "picomatch";
import type { RemoteSource } from "../git/remote.ts";
import { InputError, type Place } from "../lib/input/errors.ts";
import { isObject } from "../lib/input/json.ts";
import { parseTask } from "./dataset/template.ts";
import { withDefaults } from "./defaults.ts";
import { type SuitePart, parsePart, refuse } from "./parse.ts";
import { importTasks, openSource } from "./sources/index.ts";
import { caseOf } from "./sources/plugin-eval.ts";
import type { ImportedTask, SourceFile } from "./sources/source.ts";
import { type RawTask, includeSchema } from "./task-schema.ts";
import { Tree } from "./tree.ts";
import type { YamlPath, YamlFile } from "./yaml.ts";

const MOST_INCLUDE_DEPTH = 16;
const MOST_INCLUDED_FILES = 5000;

/** A task as written, with the tree that its paths are in. */
export interface TaskEntry {
  task: RawTask;
  part: SuitePart;
  tree: Tree;
}

type FetchRemote = (remote: RemoteSource, place: Place) => Promise<{ tree: Tree }>;

interface Listing {
  items: unknown[];
  file: YamlFile;
  pathOf(index: number): YamlPath;
  tree: Tree;
  /** The files that led here, this one last. */
  chain: string[];
}

interface Listeners {
  /** Called for each file that is read. */
  withhold: (tree: Tree, path: string) => void;
  note: SourceFile["note"];
}

/** Follows `include` from a suite's list of tasks. */
export async function* entriesOf(
  suite: { tasks: unknown[]; file: YamlFile; path: string; tree: Tree },
  fetchRemote: FetchRemote,
  { withhold, note }: Listeners,
): AsyncGenerator<TaskEntry> {
  const seen = new Set<string>();
  const defaults = isObject(suite.file.data) ? suite.file.data["defaults"] : undefined;

  async function* walk(listing: Listing): AsyncGenerator<TaskEntry> {
    for (const [index, item] of listing.items.entries()) {
      const path = listing.pathOf(index);
      const id = isObject(item) ? listing.file.spellingOf([...path, "id"]) : undefined;
      const part: SuitePart = { file: listing.file, path, label: id ? `task "${id}"` : `task ${index + 1}` };
      if (isObject(item) && "include" in item) yield* include(item, { ...part, label: "an include" }, listing);
      else yield { task: parseTask(withDefaults(item, defaults), part), part, tree: listing.tree };
    }
  }

  async function* include(item: unknown, part: SuitePart, from: Listing): AsyncGenerator<TaskEntry> {
    const place = part.file.placeOf([...part.path, "include"]);
    const target = parsePart(includeSchema, item, part).include;
    const { tree, patterns } =
      typeof target === "string" || Array.isArray(target)
        ? { tree: from.tree, patterns: [target].flat() }
        : within((await fetchRemote(target, place)).tree, target.path, place);
    for (const path of filesOf(tree, patterns, place)) {
      const name = tree.prefix + path;
      // `*.yaml` beside the suite file matches that file too, which nobody means.
      if (name === suite.path && patterns.some((pattern) => picomatch.scan(pattern).isGlob)) continue;
      const chain = [...from.chain, name];
      const fault = (problem: string): InputError => refuse(part, ["include"], problem);
      if (from.chain.includes(name))
        throw fault(`these files include each other: ${chain.join(" → ")}. Remove the cycle.`);
      if (seen.has(caseOf(name))) throw fault(`${name} is included twice. Keep one.`);
      if (chain.length > MOST_INCLUDE_DEPTH)
        throw fault(`\`include\` goes more than ${MOST_INCLUDE_DEPTH} files deep.`);
      if (seen.add(caseOf(name)).size > MOST_INCLUDED_FILES)
        throw fault(`more than ${MOST_INCLUDED_FILES} files are included.`);
      withhold(tree, path);
      const file = openSource(tree, path, { note, withhold: (found) => withhold(tree, found) });
      const imported = await importTasks(file);
      if (!imported) yield* walk({ ...listOf(file.document()), tree, chain });
      for (const { task, part: own } of imported ?? []) {
        yield { task: parseTask(withDefaults(startingAt(tree, task), defaults), own), part: own, tree };
      }
    }
  }

  yield* walk({ ...suite, items: suite.tasks, pathOf: (index) => ["tasks", index], chain: [suite.path] });
}

/** A pattern that starts with `!` takes files out of the others again. A case that has two files comes once. */
function filesOf(tree: Tree, patterns: string[], place: Place): string[] {
  const removed = patterns.flatMap((pattern) => (pattern.startsWith("!") ? tree.inside(pattern.slice(1), place) : []));
  const isRemoved = picomatch(removed, { dot: true });
  const found = patterns.flatMap((pattern) => (pattern.startsWith("!") ? [] : tree.match(pattern, place)));
  return [...new Map(found.filter((path) => !isRemoved(path)).map((path) => [caseOf(path), path])).values()];
}

/** An imported task's paths start at the root, and those of `defaults` at the suite file. */
function startingAt({ start }: Tree, task: ImportedTask["task"]): ImportedTask["task"] {
  if (!Array.isArray(task.files)) return task;
  const files = task.files.map((entry) =>
    typeof entry === "object" && "from" in entry ? { ...entry, from: posix.relative(start, entry.from) || "." } : entry,
  );
  return { ...task, files };
}

/** Shared tasks have no suite file of their own, so their paths start at the folder that `path` names. */
function within(remote: Tree, path: string, place: Place): { tree: Tree; patterns: string[] } {
  const inside = remote.inside(path, place);
  const isFolder = !remote.snapshot.files.has(inside) && !picomatch.scan(inside).isGlob;
  const pattern = isFolder ? posix.join(inside, "*.{yaml,yml}") : inside;
  const { base, isGlob } = picomatch.scan(pattern);
  const start = (isGlob ? base : posix.dirname(pattern)) || ".";
  return { tree: new Tree(remote.snapshot, start, remote.prefix), patterns: [posix.relative(start, pattern)] };
}

/** An included file is a list of tasks, one task, or a list under `tasks`. */
function listOf(file: YamlFile): Pick<Listing, "items" | "file" | "pathOf"> {
  const { data } = file;
  if (Array.isArray(data)) return { file, items: data, pathOf: (index) => [index] };
  if (!isObject(data)) throw new InputError("expected a task or a list of tasks in this file.", file.placeOf([]));
  if (Array.isArray(data["tasks"]) && Object.keys(data).length === 1) {
    return { file, items: data["tasks"], pathOf: (index) => ["tasks", index] };
  }
  return { file, items: [data], pathOf: () => [] };
}
