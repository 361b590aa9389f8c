// What a workspace starts from is the library and the task's `files`.
import { createHash } from "node:crypto";
import { readFileSync, readdirSync, readlinkSync, statSync } from "node:fs";
import { join, relative } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { once } from "../../lib/collections.ts";
import { fingerprintOf } from "../../lib/input/hash.ts";
import type { Suite, Task } from "../../suite/model.ts";

export interface NewStart {
  /** The tasks whose workspace starts from something else with this change. */
  inNewLibrary: string[];
  /** Those tasks as the base has them, with only the head's library and `files`. */
  unedited: Suite;
  /** Those of them that the change also edits in another way. */
  alsoEdited: string[];
}

export function newStartOf(base: Suite, head: Suite): NewStart {
  const isNewLibrary = base.library?.fingerprint !== head.library?.fingerprint;
  const before = new Map(base.tasks.map((task) => [task.id, task]));
  const hashes = new Map<string, string>();
  const contentOf = (dir: string | undefined): string | undefined => dir && once(hashes, dir, () => hashOfFolder(dir));
  const formOf = (task: Task, { judge, fallback }: Suite): unknown => {
    const uncounted = { files: 0, solution: 0, place: 0, fingerprint: 0, ownFingerprint: 0 };
    return [{ ...task, ...uncounted, hidden: contentOf(task.hidden) }, judge, fallback];
  };
  const changed = head.tasks.flatMap((task) => {
    const old = before.get(task.id);
    if (!old) return [];
    const isSame = old.ownFingerprint === task.ownFingerprint;
    // With another prompt and other files it is a new task under an old id.
    const hasNewFiles = !isSame && old.prompt === task.prompt && contentOf(old.files) !== contentOf(task.files);
    if (!isNewLibrary && !hasNewFiles) return [];
    const isEdited = !isSame && !isDeepStrictEqual(formOf(old, base), formOf(task, head));
    return [{ task: hasNewFiles ? { ...old, files: task.files } : old, isEdited }];
  });
  return {
    inNewLibrary: changed.map(({ task }) => task.id),
    unedited: { ...base, library: head.library, tasks: changed.map(({ task }) => task) },
    alsoEdited: changed.filter(({ isEdited }) => isEdited).map(({ task }) => task.id),
  };
}

function hashOfFolder(dir: string): string {
  const entries = readdirSync(dir, { recursive: true, withFileTypes: true }).filter((entry) => !entry.isDirectory());
  const hashed = entries.map((entry) => {
    const path = join(entry.parentPath, entry.name);
    if (entry.isSymbolicLink()) return [relative(dir, path), readlinkSync(path)];
    const hash = createHash("sha256").update(readFileSync(path)).digest("hex");
    return [relative(dir, path), [hash, statSync(path).mode & 0o100]];
  });
  return fingerprintOf(Object.fromEntries(hashed));
}
