import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { ROOT, repository } from "./support/cli.ts";
import { folder } from "./support/folders.ts";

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

const SOURCES = {
  "npm pack": async () => {
    const dir = folder();
    const { stdout } = await execa("npm", ["pack", "--silent", "--pack-destination", dir], { cwd: ROOT });
    return join(dir, stdout.trim());
  },
  "a git URL": async () => {
    const repo = repository({});
    await execa("cp", ["-R", "package.json", "dist", "suites", "schema", ".gitignore", repo.dir], { cwd: ROOT });
    repo.commit();
    return `git+file://${repo.dir}`;
  },
};

test.for(Object.entries(SOURCES))(
  "installed from %s, it runs the demo and exports gate with its types",
  async ([, source]) => {
    const cwd = folder({ "package.json": '{ "type": "module" }', "main.ts": PROGRAM });
    const run = execa({ cwd, env: { npm_config_cache: folder(), XDG_CACHE_HOME: folder() } });
    await run("npm", ["install", "--offline", await source()]);

    const installed = join(cwd, "node_modules/benchgate");
    const bytes = readdirSync(installed, { recursive: true }).reduce(
      (sum, file) => sum + statSync(join(installed, String(file))).size,
      0,
    );
    expect(bytes).toBeLessThan(10_000_000);
    expect(readdirSync(join(cwd, "node_modules")).filter((name) => !name.startsWith("."))).toEqual(["benchgate"]);

    const { stdout } = await run(join(cwd, "node_modules/.bin/benchgate"), ["demo"]);
    expect(stdout).toMatch(/no regression[^]*regressed/);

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
