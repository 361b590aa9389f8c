import { readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { execa, execaSync } from "execa";
import { type Files, folder, writeFiles } from "./folders.ts";

export const ROOT = resolve(import.meta.dirname, "../..");
export const CLI = join(ROOT, "dist/cli.js");

/** Runs the bundled CLI. The promise is the process too, so a test can signal it. */
export function benchgate(cwd: string, args: string[], env: Record<string, string> = {}) {
  return execa(process.execPath, [CLI, ...args], {
    cwd,
    reject: false,
    stdin: "ignore",
    env: { XDG_CACHE_HOME: folder(), NO_COLOR: "1", ...env },
  });
}

/** A real git repository with one commit on `main`. */
export function repository(files: Files) {
  const dir = folder();
  const git = (...args: string[]) =>
    execaSync("git", ["-c", "user.name=test", "-c", "user.email=test@example.com", ...args], { cwd: dir }).stdout;
  const commit = (changes: Files = {}) => {
    writeFiles(dir, changes);
    git("add", "-A");
    git("commit", "-q", "--allow-empty", "-m", "change");
    return git("rev-parse", "HEAD");
  };
  const read = (path: string) => readFileSync(join(dir, path), "utf8");
  git("init", "-q", "-b", "main");
  return {
    dir,
    git,
    commit,
    read,
    first: commit(files),
    write: (changes: Files) => writeFiles(dir, changes),
    run: (...args: string[]) => benchgate(dir, args),
    result: () => JSON.parse(read(".benchgate/out/result.json")),
    summary: () => read(".benchgate/out/summary.md"),
    trials: () =>
      read(".benchgate/out/trials.jsonl")
        .split("\n")
        .filter(Boolean)
        .map((line) => JSON.parse(line)),
  };
}
