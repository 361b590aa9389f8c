import { readFileSync, readdirSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { commandsIn, example } from "./docs/pages.ts";
import { cloneOfProject, shellIn } from "./docs/shell.ts";
import { ROOT, repository } from "./support/cli.ts";
import { folder } from "./support/folders.ts";
import { needNpm } from "./support/npm.ts";

const PROGRAM = `import { type Decision, gate } from "benchgate";

const decision: Decision = await gate({
  tasks: [{ id: "greet", stored: { passed: 10, trials: 10 } }],
  runTrial: async ({ arm }) => ({ outcome: arm === "baseline" ? "pass" : "fail" }),
  policy: { alpha: 0.05 },
});
// @ts-expect-error An outcome is one of three words.
void (() => gate({ tasks: [], runTrial: async () => ({ outcome: "fine" }) }));
console.log(decision.verdict, decision.tasks[0]?.status);
`;

/** As the release workflow makes it, with a stand-in for `gh` that keeps what it is to upload. */
async function releasedTarball() {
  const { steps } = parse(readFileSync(join(ROOT, ".github/workflows/release.yml"), "utf8")).jobs.tarball;
  const dir = folder();
  writeFileSync(join(dir, "gh"), `#!/bin/sh\n[ "$1 $2 $3" = "release upload v1.2.0" ] && cp "$4" ${dir}\n`, {
    mode: 0o755,
  });
  await shellIn((await cloneOfProject()).dir, { bin: dir, env: { GITHUB_REF_NAME: "v1.2.0" } })(steps.at(-1).run);
  return join(dir, "benchgate.tgz");
}

const SOURCES = {
  "a release's tarball": releasedTarball,
  "a git URL": async () => `git+file://${(await cloneOfProject()).dir}`,
  "the path of a clone": async () => (await cloneOfProject()).dir,
};

test.for(Object.entries(SOURCES).slice(0, 2))(
  "installed from %s, it runs and exports gate with its types",
  async ([from, source]) => {
    const cwd = folder({ "package.json": '{ "type": "module" }', "main.ts": PROGRAM });
    const run = execa({ cwd, env: { npm_config_cache: folder(), XDG_CACHE_HOME: folder() } });
    await run("npm", ["install", "--offline", "--allow-git=root", await source()]);

    const installed = join(cwd, "node_modules/benchgate");
    const bytes = readdirSync(installed, { recursive: true }).reduce(
      (sum, file) => sum + statSync(join(installed, String(file))).size,
      0,
    );
    expect(bytes).toBeLessThan(10_000_000);
    expect(readdirSync(join(cwd, "node_modules")).filter((name) => !name.startsWith("."))).toEqual(["benchgate"]);

    const sh = shellIn(cwd, { bin: join(cwd, "node_modules/.bin") });
    // The demo takes long, and both have the same files.
    if (from === "a git URL") expect(await sh("benchgate --help")).toContain("demo");
    else expect(await sh(example("docs/cli.md", "benchgate demo"))).toMatch(/no regression[^]*regressed/);

    const input = example("docs/library.md", "import { gate }");
    const { stdout } = await run(process.execPath, ["--input-type=module"], { input });
    expect(input.split("// ").at(-1)).toBe(stdout);

    await run(join(ROOT, "node_modules/.bin/tsc"), [
      "--strict",
      "--module",
      "nodenext",
      "--target",
      "es2022",
      "main.ts",
    ]);
    expect((await run(process.execPath, ["main.js"])).stdout).toBe("regression regressed");
  },
);

test.for([
  ["a git URL", 11],
  ["a git URL", 12],
  ["a release's tarball", 12],
  ["the path of a clone", 12],
] as const)(
  "the README's three commands, from %s on npm %i, lead from nothing to a scorecard",
  async ([source, major], context) => {
    const [install, init, run] = commandsIn(example("README.md", "npm install --global"));
    const prefix = folder();
    const repo = repository({
      "skills/ship/SKILL.md":
        "---\nname: ship\ndescription: Ships a release.\n---\n## Push a release\n```sh\nship push --now\n```\n",
    });
    const sh = shellIn(repo.dir, {
      bin: `${join(prefix, "bin")}:${needNpm(context, major)}`,
      env: { npm_config_prefix: prefix },
    });

    expect(await sh("npm --version")).toMatch(new RegExp(`^${major}\\.`));
    await sh(install.replace("github:OWNER/benchgate", await SOURCES[source]()));
    expect(await sh("command -v benchgate")).toBe(join(prefix, "bin/benchgate"));
    // The agent is scripted: it recites the skill, where it has one.
    const printed = await sh(`${init} --command 'cat "$BENCHGATE_SKILLS/SKILL.md"'`);
    expect(printed).toContain(run.replace("NAME", "ship"));
    await sh(run.replace("NAME", "ship"));
    expect(repo.result().arms).toMatchObject({ plain: { passRate: 0 }, "with-skill": { passRate: 1 } });
  },
);
