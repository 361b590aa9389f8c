import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { ROOT } from "../support/cli.ts";
import { folder } from "../support/folders.ts";
import { PAGES, codeOf, example, tableOf } from "./pages.ts";
import { cloneOfProject, shellIn } from "./shell.ts";

/** The commands of contributors that no test runs as they are written, and why. */
const NOT_RUN: [command: RegExp, why: string][] = [
  [/^npm ci && npm test$/, "it is what runs this test"],
  [/^npm run test:fast$/, "it is a part of what runs this test"],
  [/^npm run (lint|typecheck)$/, ".ci/run runs them before the tests"],
  [/^npm run format$/, "it rewrites the checkout, and lint runs the same program"],
  [/^npx tsx scripts\/install-agents.ts$/, "it needs npm's registry, and .ci/run runs it before the tests"],
  [/^npm publish$/, "it needs an account; package.test.ts installs what it would send"],
  [/^npm run bench:(calibration|upkeep)\b/, "they take minutes, so they run below on a small sample"],
  [/^npm run bench:overhead\b/, "it takes minutes and judges times, so only its row on size runs below"],
  [/^npm run bench:import$/, "it takes minutes, and its targets are for the full sizes"],
  [/^npm run bench:lifetime\b/, "it takes many minutes, and needs a build of the first release"],
  [/^npm run bench:bisect$/, "its targets are for the full number of simulated searches"],
  [/^npm run bench:replay\b/, "it takes many minutes with the real CLIs, whose short scenarios are in test/gateway"],
  [/^npm run bench:report$/, "it takes minutes, judges times and has no smaller form"],
];

const { scripts } = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));
const COMMANDS = [...new Set(PAGES.flatMap(codeOf))].filter((code) => /^(npm (run|publish|ci &&)|npx tsx)/.test(code));
const commandsOf = (script: string) => COMMANDS.filter((command) => command.startsWith(`npm run ${script}`));
const bench = (command: string) => execa("sh", ["-c", command], { cwd: ROOT, reject: false, all: true });
const argumentsOf = (command: string) => command.replace(/^npm run \S+( --(?= ))?/, "");

test("each script on a page exists, and is run in the release or has a reason not to be", () => {
  const named = COMMANDS.flatMap((command) => /^npm run (\S+)/.exec(command)?.[1] ?? []);
  expect(Object.keys(scripts)).toEqual(expect.arrayContaining(named));
  expect(COMMANDS.filter((command) => !NOT_RUN.some(([pattern]) => pattern.test(command)))).toEqual(["npm run bundle"]);
  expect(NOT_RUN.filter(([pattern]) => !COMMANDS.some((command) => pattern.test(command)))).toEqual([]);
});

test("the steps of a release leave both tags on the remote, at a bundle that knows its version", async () => {
  const repo = await cloneOfProject("package-lock.json", "src", "scripts", "tsconfig.json", "tsconfig.types.json");
  symlinkSync(join(ROOT, "node_modules"), join(repo.dir, "node_modules"));
  const remote = folder();
  repo.git("init", "--bare", remote);
  repo.git("remote", "add", "origin", remote);
  repo.git("tag", "v1");
  repo.git("push", "origin", "v1");

  await shellIn(repo.dir)(example("CONTRIBUTING.md", "npm version"));
  await shellIn(repo.dir)(example("CONTRIBUTING.md", "git tag"));

  const runner = folder();
  repo.git("clone", "--branch", "v1", remote, runner);
  expect(await shellIn(runner)("node dist/cli.js --version && git tag --points-at HEAD")).toBe("1.2.0\nv1\nv1.2.0");
});

// So small a sample may miss a target, which exits 1 as a crash does. What is printed tells them apart.
test("the calibration's commands, on one run a cell, print the page's tables with its targets", async () => {
  const rows = tableOf("docs/calibration.md", "Against the targets", "");
  const printed: string[] = [];
  for (const command of commandsOf("bench:calibration")) {
    const { stdout, stderr } = await bench(`npm run bench:calibration -- ${argumentsOf(command)} --runs 1`);
    const lines = stdout.split("## Targets")[1].split("\n\n")[1].split("\n").slice(2);
    const cells = lines.map((line) => line.slice(2, -2).split(" | "));
    expect(cells.map((row) => [row[0], row[3]])).toEqual(expect.arrayContaining(rows.map((row) => [row[0], row[3]])));
    expect(stderr).not.toMatch(/error/i);
    printed.push(stdout);
  }
  for (const [title] of tableOf("docs/calibration.md", "Outages", "case")) expect(printed[0]).toContain(`| ${title} |`);
  expect(printed[0]).toContain("every efficiency limit at 0%");
  expect(printed[0]).toContain("| flaky | broad |");
});

test("the upkeep's benchmark runs on two histories, and has the parts that the pages name", async () => {
  const { stdout, stderr } = await bench("npm run bench:upkeep -- steady decaying drifting --histories 2");
  expect(stdout).toMatch(/harmless merge.*A point lost a merge.*proven within 5 runs/s);
  expect(stderr).not.toMatch(/error/i);

  const { all } = await bench("npm run bench:upkeep -- no-such-part");
  for (const command of commandsOf("bench:upkeep ")) expect(all).toContain(argumentsOf(command).trim());
});

test("the overhead's benchmark runs its row on size, and takes the arguments that the pages give it", async () => {
  const { stdout, exitCode } = await bench("npm run bench:overhead -- size --no-peer");
  expect([exitCode, stdout]).toEqual([0, expect.stringMatching(/the installed package.*holds/)]);

  // Only the first bad argument is refused, so all that come before this one are good.
  for (const command of commandsOf("bench:overhead ")) {
    expect((await bench(`${command} no-such-row`)).stderr).toContain("'no-such-row' is invalid");
  }
});
