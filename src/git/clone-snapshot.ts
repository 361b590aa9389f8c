import { existsSync, lstatSync, mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { InputError } from "../lib/input/errors.ts";
import type { Clone } from "./commits.ts";
import { git } from "./git.ts";
import { copyContent, findPointers, storageOf } from "./lfs.ts";
import { contentsOf } from "./missing.ts";
import { type Checkout, type Missing, type Snapshot, copyFiles, leftOutOf, listFiles } from "./snapshot.ts";
import { type Submodule, writeTree } from "./write-tree.ts";

/** A clone's files at a ref, or in its working tree, with the submodules that it has checked out. */
export async function takeSnapshot(
  clone: Clone,
  ref: string | undefined,
  into: string,
  exclude: string[],
): Promise<Snapshot> {
  const commit = ref === undefined ? undefined : await clone.commits.resolve(ref);
  const missing = await copySource({ clone, commit, dir: into }, exclude);
  return { dir: into, commit: commit ?? null, ...contentsOf(into, missing) };
}

/** Gives the submodules that were left empty, and the files that were left as pointers. */
async function copySource(checkout: Checkout, exclude: string[]): Promise<Missing[]> {
  const { clone, commit, dir: into } = checkout;
  const skip = leftOutOf(clone.root, exclude);
  const submodules = await (commit ? copyCommit(clone, commit, into, skip) : copyWorkingTree(clone, into, skip));
  const missing = await fillPointers(checkout);
  for (const { path, commit: id } of submodules.filter((submodule) => !skip(submodule.path))) {
    const dir = join(clone.root, path);
    const inner = existsSync(join(dir, ".git")) ? await clone.open(dir) : undefined;
    mkdirSync(join(into, path), { recursive: true });
    if (inner?.root !== dir || (commit && !(await hasCommit(inner, id)))) {
      missing.push({ path, id, checkout });
      continue;
    }
    const deeper = await copySource({ clone: inner, commit: commit && id, dir: join(into, path) }, exclude);
    missing.push(...deeper.map((each) => ({ ...each, path: `${path}/${each.path}` })));
  }
  return missing;
}

/** A submodule's history can be rewritten, and the change that then moves it must still be able to run. */
async function hasCommit({ commits }: Clone, commit: string): Promise<boolean> {
  try {
    await commits.resolve(commit);
    return true;
  } catch (error) {
    if (error instanceof InputError) return false;
    throw error;
  }
}

/** Gives Git LFS files the content that the clone already has. */
async function fillPointers(checkout: Checkout): Promise<Missing[]> {
  const { clone, dir } = checkout;
  const pointers = findPointers(dir, listFiles(dir));
  if (pointers.length === 0) return [];
  const left = copyContent(pointers, await storageOf(clone.root, clone.options), dir);
  return left.map((pointer) => ({ path: pointer.path, id: pointer.oid, checkout, pointer }));
}

/** Left to itself, git-lfs would download every file, and into the user's clone. */
const NO_LFS = {
  "filter.lfs.process": "",
  "filter.lfs.smudge": "",
  "filter.lfs.clean": "",
  "filter.lfs.required": "false",
};

type Skip = (path: string) => boolean;

async function copyCommit(clone: Clone, commit: string, into: string, skip: Skip): Promise<Submodule[]> {
  const submodules = await writeTree(clone.root, commit, into, { ...(await clone.commits.access()), config: NO_LFS });
  for (const path of listFiles(into).filter(skip)) rmSync(join(into, path));
  return submodules;
}

async function copyWorkingTree(clone: Clone, into: string, skip: Skip): Promise<Submodule[]> {
  const listing = await git(clone.root, clone.options).raw(LIST_FILES);
  const entries = listing.split("\0").flatMap((line) => {
    const [, tag, mode, hash = "", path] = /^(?:\?|(\w) (\d+) (\w+) \d)[ \t](.+)$/s.exec(line) ?? [];
    return path && !skip(path) ? [{ tag, mode, hash, path }] : [];
  });
  mkdirSync(into, { recursive: true });
  // What a sparse checkout leaves off the disk has not been deleted, so it comes from HEAD.
  const isOffDisk = (path: string): boolean => !lstatSync(join(clone.root, path), { throwIfNoEntry: false });
  const sparse = new Set(entries.filter(({ tag, path }) => tag === "S" && isOffDisk(path)).map(({ path }) => path));
  if (sparse.size > 0) await copyCommit(clone, await clone.commits.resolve("HEAD"), into, (path) => !sparse.has(path));
  // A file in conflict is listed once for each side.
  copyFiles(clone.root, new Set(entries.map(({ path }) => path).filter((path) => !sparse.has(path))), into);
  if (!existsSync(join(into, ".gitmodules"))) return [];
  return entries.filter(({ mode }) => mode === "160000").map(({ path, hash }) => ({ path, commit: hash }));
}

const LIST_FILES = ["ls-files", "-z", "-t", "--stage", "--cached", "--others", "--exclude-standard"];
