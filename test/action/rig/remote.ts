// The git side of a forge: branches, test merges and merges, in a real repository.
import { mkdirSync, rmSync } from "node:fs";
import type { Files } from "../../support/folders.ts";
import { commitIn, gitIn } from "../../support/git.ts";

/** A repository with one commit on `main`. Its HEAD stays detached, so that any branch can be pushed to. */
export function remoteRepository(dir: string, files: Files) {
  const git = gitIn(dir);
  const commitOn = (start: string | undefined, changes: Files) => {
    if (start) git("checkout", "-q", "--detach", start);
    return commitIn(dir, changes);
  };
  const pointed = (ref: string, sha: string) => (git("update-ref", ref, sha), sha);
  mkdirSync(dir, { recursive: true });
  git("init", "-q", "-b", "main");
  git("config", "uploadpack.allowAnySHA1InWant", "true");
  git("config", "uploadpack.allowFilter", "true");
  commitOn(undefined, files);
  return {
    dir,
    git,
    /** Commits to a branch, which starts at `from` where that is given. */
    commit: (branch: string, changes: Files, from = branch) => pointed(`refs/heads/${branch}`, commitOn(from, changes)),
    merge(ref: string, base: string, head: string) {
      git("checkout", "-q", "--detach", base);
      git("merge", "-q", "--no-ff", "-m", "merge", head);
      return pointed(ref, git("rev-parse", "HEAD"));
    },
    /** What the store branch holds. */
    storedRuns: (branch = "benchgate-data") =>
      git("branch", "--list", branch) ? git("ls-tree", "-r", "--name-only", branch, "runs").split("\n") : [],
  };
}

/** What actions/checkout leaves with `persist-credentials: false`. */
export function shallowCheckout(dir: string, from: string, sha: string, origin = `file://${from}`) {
  rmSync(dir, { recursive: true, force: true });
  mkdirSync(dir, { recursive: true });
  const git = gitIn(dir);
  git("init", "-q");
  git("remote", "add", "origin", origin);
  git("fetch", "-q", "--depth=1", `file://${from}`, `${sha}:refs/remotes/job`);
  git("checkout", "-q", "--detach", sha);
}
