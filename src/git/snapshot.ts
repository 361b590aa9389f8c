import { createHash } from "node:crypto";
import * as fs from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { InputError, codeOf, isMissing, messageOf } from "../lib/input/errors.ts";
import type { Clone } from "./commits.ts";
import type { Pointer } from "./lfs.ts";

/** A private copy of a tree's files. */
export interface Snapshot {
  dir: string;
  /** Null for a working tree or a plain folder. */
  commit: string | null;
  /** Each path from the root, with a hash of its content and mode. */
  files: Map<string, string>;
  /** What the copy lacks: submodules that are not checked out, and the content of LFS pointers. */
  missing?: Missing[];
  warnings: string[];
}

/** A clone's files in a snapshot. Each submodule that is checked out is one more. */
export interface Checkout {
  clone: Clone;
  /** Unset for a working tree. */
  commit: string | undefined;
  dir: string;
}

export interface Missing {
  /** From the snapshot's root. */
  path: string;
  /** The submodule's commit, or the hash of the file's content. */
  id: string;
  checkout: Checkout;
  /** Unset for a submodule. */
  pointer?: Pointer;
}

export interface SnapshotOptions {
  /** Absolute paths in the original tree to leave out. */
  exclude?: string[];
}

/** A snapshot of a folder that is in no git repository. */
export function snapshotFolder(dir: string, into: string, { exclude = [] }: SnapshotOptions = {}): Snapshot {
  fs.mkdirSync(into, { recursive: true });
  copyFiles(dir, listFiles(dir, leftOutOf(dir, [...exclude, into])), into);
  return { dir: into, commit: null, files: hashFiles(into), warnings: [] };
}

/** A hash for each file and link under `dir`, in order of path. Links are not followed. */
export function hashFiles(dir: string): Map<string, string> {
  return new Map(listFiles(dir, leftOutOf(dir, [])).map((path) => [path, hashFile(dir, path)]));
}

/** Tells whether a path from `root` stays out of snapshots. */
export function leftOutOf(root: string, exclude: string[]): (path: string) => boolean {
  const real = (path: string): string => (fs.existsSync(path) ? fs.realpathSync(path) : resolve(path));
  const folders = exclude.map((path) => `${relative(real(root), real(path))}/`);
  return (path) => /(^|\/)\.(git|benchgate)(\/|$)/.test(path) || folders.some((each) => `${path}/`.startsWith(each));
}

/** Copies the paths that are files or links, and passes over any that are gone. */
export function copyFiles(from: string, paths: Iterable<string>, into: string): void {
  const root = fs.realpathSync(from);
  const ready = new Set<string>();
  for (const path of paths) {
    const [source, target] = [join(root, path), join(into, path)];
    const stats = statOf(root, path);
    if (!stats?.isFile() && !stats?.isSymbolicLink()) continue;
    if (!ready.has(dirname(source))) {
      // Where a link has taken a folder's place, the files that git remembers there are somewhere else.
      if (fs.realpathSync(dirname(source)) !== dirname(source)) continue;
      fs.mkdirSync(dirname(target), { recursive: true });
      ready.add(dirname(source));
    }
    if (stats.isSymbolicLink()) fs.symlinkSync(fs.readlinkSync(source), target);
    else reading(source, () => copyFile(source, target, stats));
  }
}

/** The files and links under `root`, less those that `skip` names. */
export function listFiles(root: string, skip: (path: string) => boolean = () => false): string[] {
  const under = (folder: string): string[] =>
    reading(join(root, folder), () => fs.readdirSync(join(root, folder), { withFileTypes: true })).flatMap((entry) => {
      const path = folder + entry.name;
      if (skip(path)) return [];
      if (entry.isDirectory()) return under(`${path}/`);
      return entry.isFile() || entry.isSymbolicLink() ? [path] : [];
    });
  return under("").sort();
}

/** For a small file, a read and a write take a third of the time of the system's copy. */
function copyFile(source: string, target: string, { size, mode }: fs.Stats): void {
  if (size > chunk.length) fs.copyFileSync(source, target, fs.constants.COPYFILE_FICLONE);
  else fs.writeFileSync(target, fs.readFileSync(source), { mode: mode | 0o600, flag: "wx" });
}

function statOf(root: string, path: string): fs.Stats | undefined {
  try {
    return fs.lstatSync(join(root, path));
  } catch (error) {
    if (path.includes("\uFFFD")) throw new InputError("this name is not UTF-8. Rename the file.", { file: path });
    if (isMissing(error)) return undefined;
    throw error;
  }
}

function reading<T>(path: string, read: () => T): T {
  try {
    return read();
  } catch (error) {
    if (codeOf(error) !== "EACCES") throw error;
    throw new InputError(`cannot read this (${messageOf(error)}). Allow it, or have git ignore it.`, { file: path });
  }
}

const chunk = Buffer.allocUnsafe(256 * 1024);

function hashFile(root: string, name: string): string {
  const [stats, path] = [statOf(root, name), join(root, name)];
  const hash = createHash("sha256");
  if (stats?.isSymbolicLink()) hash.update(`link\0${fs.readlinkSync(path)}`);
  else {
    hash.update((stats?.mode ?? 0) & 0o100 ? "program\0" : "file\0");
    const file = reading(path, () => fs.openSync(path, "r"));
    try {
      for (let size; (size = fs.readSync(file, chunk)) > 0;) hash.update(chunk.subarray(0, size));
    } finally {
      fs.closeSync(file);
    }
  }
  return hash.digest("hex").slice(0, 32);
}
