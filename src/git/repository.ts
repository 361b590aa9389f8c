import { realpathSync } from "node:fs";
import { resolve } from "node:path";
import { InputError } from "../lib/input/errors.ts";
import { nearestFolder } from "../lib/input/paths.ts";
import { takeSnapshot } from "./clone-snapshot.ts";
import { type Clone, Commits } from "./commits.ts";
import { type GitOptions, git, reasonOf, throwIfStopped } from "./git.ts";
import type { Snapshot, SnapshotOptions } from "./snapshot.ts";

/** The user's clone. Nothing here writes to its files, index, refs or settings. */
export interface Repository extends Pick<Commits, "resolve" | "parents" | "committedAt"> {
  root: string;
  /** Where the history is. For a linked worktree that is outside `root`. */
  gitDir: string;
  /** Unset where HEAD is detached. */
  branch(): Promise<string | undefined>;
  /** Without a ref, the working tree: what `git add --all` would commit. */
  snapshot(ref: string | undefined, into: string, options?: SnapshotOptions): Promise<Snapshot>;
}

/** The repository that contains `path`, which need not exist. */
export async function findRepository(path: string, options: GitOptions = {}): Promise<Repository | undefined> {
  const clone = await openClone(path, options);
  if (!clone) return undefined;
  return {
    root: clone.root,
    gitDir: clone.gitDir,
    resolve: (ref) => clone.commits.resolve(ref),
    parents: (commit) => clone.commits.parents(commit),
    committedAt: (ref) => clone.commits.committedAt(ref),
    branch: async () => (await git(clone.root, options).raw("branch", "--show-current")).trim() || undefined,
    snapshot: (ref, into, { exclude = [] } = {}) => takeSnapshot(clone, ref, into, exclude),
  };
}

async function openClone(path: string, options: GitOptions): Promise<Clone | undefined> {
  const dir = nearestFolder(resolve(path));
  try {
    const found = await git(dir, options).revparse(["--show-toplevel", "--git-common-dir"]);
    const [root = dir, common = ".git"] = found.split("\n");
    const gitDir = resolve(realpathSync(dir), common);
    const commits = new Commits(root, gitDir, options);
    return { root, gitDir, commits, options, open: (inner) => openClone(inner, options) };
  } catch (error) {
    throwIfStopped(error, options);
    const reason = reasonOf(error);
    if (reason.startsWith("not a git repository")) return undefined;
    const advice = reason.includes("dubious ownership") ? " If you trust it, add it to git's safe.directory." : "";
    throw new InputError(`Cannot read the repository at ${dir}: ${reason}.${advice}`);
  }
}
