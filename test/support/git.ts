import { execFileSync } from "node:child_process";
import { type Files, writeFiles } from "./folders.ts";

const IDENTITY = ["-c", "user.name=test", "-c", "user.email=test@example.com"];

export function gitIn(dir: string) {
  return (...args: string[]) =>
    execFileSync("git", [...IDENTITY, ...args], { cwd: dir, encoding: "utf8", stdio: "pipe" }).trimEnd();
}

/** Commits these changes with all others in the working tree, and gives the commit's hash. */
export function commitIn(dir: string, changes: Files) {
  const git = gitIn(dir);
  writeFiles(dir, changes);
  git("add", "-A");
  git("commit", "-q", "--allow-empty", "-m", "change");
  return git("rev-parse", "HEAD");
}
