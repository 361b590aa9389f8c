import { posix } from "node:path";
import type { Snapshot } from "../git/snapshot.ts";
import { once } from "../lib/collections.ts";

const indexes = new WeakMap<Snapshot["files"], Map<string, string[]>>();

/** The files at or below a path, in a time that does not grow with the rest of the repository. */
export function filesAt(files: Snapshot["files"], path: string): string[] {
  return files.has(path) ? [path] : (once(indexes, files, () => indexOf(files)).get(path) ?? []);
}

function indexOf(files: Snapshot["files"]): Map<string, string[]> {
  const index = new Map<string, string[]>();
  for (const file of files.keys()) {
    for (let folder = file; folder !== ".";) once(index, (folder = posix.dirname(folder)), () => []).push(file);
  }
  return index;
}
