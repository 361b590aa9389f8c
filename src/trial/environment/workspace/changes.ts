import { type Dirent, closeSync, lstatSync, openSync, readSync, readdirSync, readlinkSync } from "node:fs";
import { join } from "node:path";

const CHUNK_BYTES = 64 * 1024;

/** A file or link that the agent added, changed or removed. */
export interface FileChange {
  path: string;
  /** Where its original is, if it had one. */
  before?: string;
  /** Where it is now, if it still is. */
  after?: string;
}

export interface WorkspaceComparison {
  dir: string;
  /** The folders that the workspace was made from, the topmost first. */
  layers: string[];
  /** Files of the layers that were gone before the agent came. */
  removed: ReadonlySet<string>;
  /** Whether to look at a path at all. */
  includes(path: string, name: string): boolean;
  /** False where a path that is on both sides is known to be untouched, so that it need not be read. */
  mayDiffer(path: string, isFolder: boolean): boolean;
}

/** What differs between a workspace and its layers, in order of path. No link is followed. */
export function changesIn(comparison: WorkspaceComparison): Generator<FileChange> {
  return compare(comparison, "", comparison.layers, comparison.dir);
}

function* compare(
  comparison: WorkspaceComparison,
  folder: string,
  layers: string[],
  now?: string,
): Generator<FileChange> {
  const before = originalsIn(layers);
  let after: Map<string, Dirent>;
  try {
    after = new Map(now ? readdirSync(now, { withFileTypes: true }).map((entry) => [entry.name, entry]) : []);
  } catch {
    yield { path: folder, after: now };
    return;
  }

  for (const name of [...new Set([...before.keys(), ...after.keys()])].sort()) {
    const path = folder ? `${folder}/${name}` : name;
    if (!comparison.includes(path, name)) continue;
    const [was, is] = [comparison.removed.has(path) ? undefined : before.get(name), after.get(name)];
    const [wasFolder, isFolder] = [was?.isFolder ?? false, is?.isDirectory() ?? false];
    if (was && is && wasFolder === isFolder && !comparison.mayDiffer(path, isFolder)) continue;

    const change = {
      path,
      before: wasFolder ? undefined : was?.paths[0],
      after: is && !isFolder ? `${now}/${name}` : undefined,
    };
    if (change.before && change.after ? !isSame(change.before, change.after) : change.before || change.after)
      yield change;
    if (wasFolder || isFolder) {
      yield* compare(comparison, path, wasFolder ? was!.paths : [], isFolder ? join(now!, name) : undefined);
    }
  }
}

/** Folders of one name merge, as they did when they were copied. Anything else hides what is below it. */
function originalsIn(layers: string[]): Map<string, { isFolder: boolean; paths: string[] }> {
  const originals = new Map<string, { isFolder: boolean; paths: string[] }>();
  for (const layer of layers) {
    for (const entry of readdirSync(layer, { withFileTypes: true })) {
      const path = `${layer}/${entry.name}`;
      const above = originals.get(entry.name);
      if (!above) originals.set(entry.name, { isFolder: entry.isDirectory(), paths: [path] });
      else if (above.isFolder && entry.isDirectory()) above.paths.push(path);
    }
  }
  return originals;
}

function isSame(before: string, after: string): boolean {
  try {
    const [was, is] = [lstatSync(before), lstatSync(after)];
    if (was.isSymbolicLink() && is.isSymbolicLink()) return readlinkSync(before) === readlinkSync(after);
    if (!was.isFile() || !is.isFile()) return was.mode === is.mode;
    return was.size === is.size && (was.mode & 0o100) === (is.mode & 0o100) && hasSameBytes(before, after);
  } catch {
    // The original can be read, so one that cannot has changed.
    return false;
  }
}

const [left, right] = [Buffer.allocUnsafe(CHUNK_BYTES), Buffer.allocUnsafe(CHUNK_BYTES)];

function hasSameBytes(before: string, after: string): boolean {
  const files: number[] = [];
  try {
    for (const path of [before, after]) files.push(openSync(path, "r"));
    for (;;) {
      const [read, alsoRead] = [readSync(files[0]!, left), readSync(files[1]!, right)];
      if (left.compare(right, 0, alsoRead, 0, read) !== 0) return false;
      if (read === 0) return true;
    }
  } finally {
    files.forEach(closeSync);
  }
}
