import { existsSync, lstatSync, mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { Commits } from "./commits.ts";
import { type GitOptions, git } from "./git.ts";
import { describePointers } from "./lfs.ts";
import { type Snapshot, copyFiles, hashFiles, leftOutOf, listFiles } from "./snapshot.ts";
import { type Submodule, writeTree } from "./write-tree.ts";

export interface Clone {
  root: string;
  gitDir: string;
  commits: Commits;
  options: GitOptions;
  /** Opens a submodule's clone. */
  open(path: string): Promise<Clone | undefined>;
}

/** A clone's files at a ref, or in its working tree, with the submodules that it has checked out. */
export async function takeSnapshot(
  clone: Clone,
  ref: string | undefined,
  into: string,
  exclude: string[],
): Promise<Snapshot> {
  const commit = ref === undefined ? undefined : await clone.commits.resolve(ref);
  const absent = await copySource(clone, commit, into, exclude);
  const files = hashFiles(into);
  const pointers = describePointers(into, [...files.keys()]);
  const warnings = pointers ? [`${pointers}. If agents need it, install git-lfs and run "git lfs pull".`] : [];
  for (const submodule of absent) {
    // Its commit stands for its files, so that moving it is still a change.
    files.set(submodule.path, submodule.commit);
    warnings.push(
      `The submodule ${submodule.path} is not checked out, so agents find it empty. If they need it, ` +
        'run "git submodule update --init --recursive", or give actions/checkout "submodules: recursive".',
    );
  }
  return { dir: into, commit: commit ?? null, files, warnings };
}

/** Gives the submodules that were left empty. */
async function copySource(
  clone: Clone,
  commit: string | undefined,
  into: string,
  exclude: string[],
): Promise<Submodule[]> {
  const skip = leftOutOf(clone.root, exclude);
  const submodules = await (commit ? copyCommit(clone, commit, into, skip) : copyWorkingTree(clone, into, skip));
  const absent: Submodule[] = [];
  for (const submodule of submodules.filter(({ path }) => !skip(path))) {
    const dir = join(clone.root, submodule.path);
    const inner = existsSync(join(dir, ".git")) ? await clone.open(dir) : undefined;
    mkdirSync(join(into, submodule.path), { recursive: true });
    if (inner?.root !== dir) {
      absent.push(submodule);
      continue;
    }
    const innerCommit = commit && (await inner.commits.resolve(submodule.commit));
    const deeper = await copySource(inner, innerCommit, join(into, submodule.path), exclude);
    absent.push(...deeper.map((each) => ({ ...each, path: `${submodule.path}/${each.path}` })));
  }
  return absent;
}

type Skip = (path: string) => boolean;

async function copyCommit(clone: Clone, commit: string, into: string, skip: Skip): Promise<Submodule[]> {
  const submodules = await writeTree(clone.root, commit, into, await clone.commits.access());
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
