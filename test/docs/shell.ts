import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect } from "vitest";
import { CLI, ROOT, repository } from "../support/cli.ts";
import { folder } from "../support/folders.ts";
import { commandsIn } from "./pages.ts";

// Seeds follow from commits, so these are the same in every run.
export const GIT = {
  GIT_CONFIG_GLOBAL: "/dev/null",
  GIT_AUTHOR_NAME: "test",
  GIT_COMMITTER_NAME: "test",
  EMAIL: "test@example.com",
  GIT_AUTHOR_DATE: "2026-01-02T00:00:00Z",
  GIT_COMMITTER_DATE: "2026-01-02T00:00:00Z",
};

/** A reader's shell, with `benchgate` from `bin`. It runs a block, holds it to an exit code and gives its output. */
export function shellIn(cwd: string, { bin = linkedCli(), env = {} } = {}) {
  const all = {
    ...GIT,
    PATH: `${bin}:${process.env.PATH}`,
    XDG_CACHE_HOME: folder(),
    NO_COLOR: "1",
    npm_config_cache: folder(),
    npm_config_offline: "true",
    npm_config_update_notifier: "false",
    // Nothing here needs them, and they double the time that each Node takes to start.
    NODE_EXTRA_CA_CERTS: undefined,
    ...env,
  };
  return async (block: string, exit = 0) => {
    const script = commandsIn(block).join("\n");
    const result = await execa("sh", ["-ec", script], { cwd, env: all, reject: false, all: true, stdin: "ignore" });
    expect(result.exitCode, `${block}\n${result.all}`).toBe(exit);
    return result.stdout;
  };
}

/** What a clone of this repository holds to run from, and `more`, as the working tree has them. */
export async function cloneOfProject(...more: string[]) {
  const repo = repository({});
  await execa("cp", ["-R", "package.json", "dist", "suites", "schema", ".gitignore", ...more, repo.dir], { cwd: ROOT });
  repo.commit();
  return repo;
}

export function linkedCli() {
  const bin = folder();
  symlinkSync(CLI, join(bin, "benchgate"));
  return bin;
}
