import { mkdirSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { ADAPTERS } from "../src/agents/cli/adapters.ts";
import { CLI_NAMES } from "../src/agents/schema.ts";
import { commandsIn, example } from "./docs/pages.ts";
import { cloneOfProject } from "./docs/shell.ts";
import { type CliName, besideModel, needAgent } from "./support/agent-clis.ts";
import { detailOf } from "./support/agent-suites.ts";
import { TEST_CACHE_HOME } from "./support/agent-versions.ts";
import { repository } from "./support/cli.ts";
import { folder } from "./support/folders.ts";
import { needNpm } from "./support/npm.ts";

const PLAYS = [
  { when: ["shipit"], moves: [{ skill: "shipit" }, { say: "Tag it." }] },
  { moves: [{ say: "No idea." }] },
];
const WARNING = /^.*(\bwarn(ing)?\b|deprecat|retire|unknown model|fallback metadata).*$/gim;

/** A cache with a copy of the CLI that also leaves all that it prints in the workspace, and so in the trial's diff. */
async function cacheWith(use: CliName, version: string) {
  const install = join("benchgate/agents", `${process.platform}-${process.arch}`, ADAPTERS[use].package, version);
  const cache = folder();
  mkdirSync(dirname(join(cache, install)), { recursive: true });
  await execa("cp", ["-a", join(TEST_CACHE_HOME, install), join(cache, install)]);
  const program = join(cache, install, "node_modules/.bin", ADAPTERS[use].bin);
  renameSync(program, `${program}-real`);
  const script = '"$0-real" "$@" >"$HOME/out" 2>"$HOME/err"; code=$?; cat "$HOME/err" "$HOME/out" >printed.txt';
  writeFileSync(program, `#!/bin/sh\n${script}\ncat "$HOME/out"; cat "$HOME/err" >&2; exit $code\n`, { mode: 0o755 });
  return cache;
}

test.for(CLI_NAMES)(
  "the README's commands on npm 12 lead to a scorecard with the real %s, and nothing warns",
  async (use, context) => {
    const { version, baseUrl } = needAgent(context, use);
    const [install, init, run] = commandsIn(example("README.md", "npm install --global"));
    const repo = repository({
      "skills/shipit/SKILL.md": "---\nname: shipit\ndescription: Makes a release.\n---\nTag it first.\n",
    });
    const prefix = folder();
    const script = [
      `PATH=${prefix}/bin:${needNpm(context, 12)}:$PATH`,
      "npm --version",
      install.replace("github:OWNER/benchgate", `git+file://${(await cloneOfProject()).dir}`),
      `${init} --agent ${use} --base-url ${baseUrl}`,
      run.replace("NAME", "shipit"),
    ];
    const env = {
      npm_config_prefix: prefix,
      npm_config_offline: "true",
      XDG_CACHE_HOME: await cacheWith(use, version),
    };
    const { exitCode, stdout, stderr } = await besideModel(repo.dir, PLAYS, ["sh", "-ec", script.join("\n")], env);

    expect([exitCode, stdout], stderr).toEqual([0, expect.stringMatching(/^12\./)]);
    expect(repo.result().arms).toMatchObject({ plain: { passRate: 0 }, "with-skill": { passRate: 1 } });
    expect(repo.trials().map(({ costUsd }) => costUsd > 0)).toEqual([true, true]);
    const printed = repo
      .trials()
      .map((trial) => detailOf(repo, trial).diff)
      .join("\n");
    expect(printed).toContain("No idea.");
    expect([stdout, stderr, printed].join("\n").match(WARNING)).toBeNull();
  },
);
