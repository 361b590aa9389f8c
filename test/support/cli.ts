import { readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { execa } from "execa";
import { type Files, folder, writeFiles } from "./folders.ts";
import { commitIn, gitIn } from "./git.ts";

export const ROOT = resolve(import.meta.dirname, "../..");
export const CLI = join(ROOT, "dist/cli.js");
/** Spares each run the compiling of the same bundle. */
export const NODE_COMPILE_CACHE = join(ROOT, "node_modules/.cache/bundle");

/** Runs the bundled CLI. The promise is the process too, so a test can signal it. */
export function benchgate(cwd: string, args: string[], env: Record<string, string> = {}) {
  return execa(process.execPath, [CLI, ...args], {
    cwd,
    reject: false,
    stdin: "ignore",
    env: { XDG_CACHE_HOME: folder(), NO_COLOR: "1", NODE_COMPILE_CACHE, ...env },
  });
}

/** A real git repository with one commit on `main`. */
export function repository(files: Files) {
  const dir = folder();
  const git = gitIn(dir);
  const commit = (changes: Files = {}) => commitIn(dir, changes);
  const read = (path: string) => readFileSync(join(dir, path), "utf8");
  const trials = (out = ".benchgate/out") =>
    read(`${out}/trials.jsonl`)
      .split("\n")
      .filter(Boolean)
      .map((line) => JSON.parse(line));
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
    trials,
    /** By task, of its last trial. */
    outcomes: (out?: string) => Object.fromEntries(trials(out).map(({ task, outcome }) => [task, outcome])),
  };
}
