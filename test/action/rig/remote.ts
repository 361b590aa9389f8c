// The git side of a forge: branches, test merges and merges, in a real repository.
import { execFileSync } from "node:child_process";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

export type Changes = Record<string, string | null>;

export function gitIn(dir: string) {
  const identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"];
  return (...args: string[]) =>
    execFileSync("git", [...identity, ...args], { cwd: dir, encoding: "utf8", stdio: "pipe" }).trim();
}

/** A repository with one commit on `main`. Its HEAD stays detached, so that any branch can be pushed to. */
export function remoteRepository(dir: string, files: Changes) {
  const git = gitIn(dir);
  const commitOn = (start: string | undefined, changes: Changes) => {
    if (start) git("checkout", "-q", "--detach", start);
    for (const [name, content] of Object.entries(changes)) {
      mkdirSync(dirname(join(dir, name)), { recursive: true });
      if (content === null) rmSync(join(dir, name));
      else writeFileSync(join(dir, name), content);
    }
    git("add", "-A");
    git("commit", "-q", "--allow-empty", "-m", "change");
    return git("rev-parse", "HEAD");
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
    commit: (branch: string, changes: Changes, from = branch) =>
      pointed(`refs/heads/${branch}`, commitOn(from, changes)),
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
