import { constants, copyFileSync, chmodSync, lstatSync, readFileSync, statSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { makeScratch } from "../lib/process/scratch.ts";
import { type GitOptions, git } from "./git.ts";

const POINTER = /^version https:\/\/git-lfs\.github\.com\/spec\/.*^oid sha256:([0-9a-f]{64})\s+size (\d+)/ms;
const LARGEST_POINTER = 1024;

/** A file that holds the name of its content in Git LFS. */
export interface Pointer {
  path: string;
  oid: string;
  size: number;
}

export function findPointers(dir: string, paths: string[]): Pointer[] {
  const text = (path: string, most: number): string => {
    const stats = lstatSync(join(dir, path), { throwIfNoEntry: false });
    return stats?.isFile() && stats.size <= most ? readFileSync(join(dir, path), "utf8") : "";
  };
  const attributes = paths.filter((path) => basename(path) === ".gitattributes");
  if (!attributes.some((path) => text(path, 1024 * 1024).includes("filter=lfs"))) return [];
  return paths.flatMap((path) => {
    const match = POINTER.exec(text(path, LARGEST_POINTER));
    return match?.index === 0 ? [{ path, oid: match[1]!, size: Number(match[2]) }] : [];
  });
}

export function describePointers([first, ...others]: string[]): string {
  return others.length === 0
    ? `${first} is a Git LFS pointer, without its content`
    : `${first} and ${others.length} more are Git LFS pointers, without their content`;
}

/** Where a repository keeps the content that it has downloaded. */
export async function storageOf(root: string, options: GitOptions): Promise<string> {
  const [gitDir, storage] = await Promise.all([
    git(root, options).revparse(["--git-common-dir"]),
    git(root, options).raw("config", "--default=lfs", "--get", "lfs.storage"),
  ]);
  return resolve(root, gitDir, storage.trim());
}

/** Replaces pointers in `dir` with their content from a storage folder, and gives those that it lacks. */
export function copyContent(pointers: Pointer[], storage: string, dir: string): Pointer[] {
  return pointers.filter(({ path, oid, size }) => {
    const [object, target] = [join(storage, "objects", oid.slice(0, 2), oid.slice(2, 4), oid), join(dir, path)];
    if (statSync(object, { throwIfNoEntry: false })?.size !== size) return true;
    const { mode } = statSync(target);
    copyFileSync(object, target, constants.COPYFILE_FICLONE);
    chmodSync(target, mode);
    return false;
  });
}

/** Downloads these files of a commit into the repository's storage. It passes over those that the server lacks. */
export async function downloadContent(
  root: string,
  commit: string,
  paths: string[],
  options: GitOptions,
): Promise<void> {
  const scratch = makeScratch();
  const env = {
    ...options.env,
    GIT_INDEX_FILE: join(scratch.dir, ".index"),
    GIT_WORK_TREE: scratch.dir,
    GIT_LFS_SKIP_SMUDGE: "0",
    GIT_LFS_SKIP_DOWNLOAD_ERRORS: "1",
  };
  const config = {
    "core.sparseCheckout": "false",
    "core.splitIndex": "false",
    "filter.lfs.process": "git-lfs filter-process",
    "filter.lfs.required": "true",
    "lfs.fetchinclude": "",
    "lfs.fetchexclude": "",
  };
  try {
    await git(root, { ...options, env, config }).raw("read-tree", commit);
    // Unlike `git lfs fetch`, this takes names and not patterns.
    await git(root, { ...options, env, config, input: paths.join("\0") }).raw("checkout-index", "-z", "--stdin");
  } finally {
    await scratch.remove();
  }
}
