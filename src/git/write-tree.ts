import { existsSync, mkdirSync } from "node:fs";
import { join, resolve } from "node:path";
import { InputError } from "../lib/input/errors.ts";
import { makeScratch } from "../lib/process/scratch.ts";
import { shortCommit } from "../lib/text/format.ts";
import { type GitOptions, git, reasonOf, throwIfStopped } from "./git.ts";

export interface Submodule {
  path: string;
  commit: string;
}

/**
 * Writes a commit's files as a checkout would, and gives its submodules, which stay empty.
 * `git archive` would not do: it obeys `export-ignore` and `export-subst`.
 */
export async function writeTree(dir: string, commit: string, into: string, options: GitOptions): Promise<Submodule[]> {
  mkdirSync(into, { recursive: true });
  const scratch = makeScratch();
  const env = {
    ...options.env,
    GIT_INDEX_FILE: join(scratch.dir, "index"),
    GIT_WORK_TREE: resolve(into),
    // With `-v`, this makes git print: simple-git waits 50 ms after a silent call.
    GIT_PROGRESS_DELAY: "0",
  };
  try {
    await git(dir, { ...options, env, config: { ...options.config, ...WHOLE_TREE } }).raw(
      "read-tree",
      "--reset",
      "-u",
      "-v",
      commit,
    );
  } catch (error) {
    throwIfStopped(error, options);
    throw new InputError(`Cannot check out ${shortCommit(commit)}: ${reasonOf(error)}.`);
  } finally {
    await scratch.remove();
  }
  if (!existsSync(join(into, ".gitmodules"))) return [];
  const listing = await git(dir, options).raw("ls-tree", "-r", "-z", "--full-tree", commit);
  return listing.split("\0").flatMap((line) => {
    const [, hash, path] = /^160000 commit (\w+)\t(.+)$/s.exec(line) ?? [];
    return hash && path ? [{ path, commit: hash }] : [];
  });
}

/** The same files on every machine. Only the repository's own attributes may change line ends. */
const WHOLE_TREE = {
  "core.autocrlf": "false",
  "core.eol": "lf",
  "core.sparseCheckout": "false",
  "core.splitIndex": "false",
  "core.symlinks": "true",
  "submodule.recurse": "false",
};
