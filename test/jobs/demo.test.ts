import { existsSync, readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { makeExample } from "../../src/jobs/example.ts";
import { example } from "../docs/pages.ts";
import { cloneOfProject, shellIn } from "../docs/shell.ts";
import { benchgate } from "../support/cli.ts";
import { folder, writeFiles } from "../support/folders.ts";

const SKILL = "suites/acme/skills/acme/SKILL.md";

describe("demo", () => {
  test("in a fresh clone it shows both verdicts, whatever the user's git settings, and leaves nothing behind", async () => {
    const [clone, TMPDIR, XDG_CACHE_HOME] = [await cloneOfProject(), folder(), folder()];
    const settings = folder({
      config: "[commit]\ngpgSign = true\n[core]\nautocrlf = true\n[init]\ndefaultBranch = x\n",
    });
    const env = { TMPDIR, XDG_CACHE_HOME, GIT_CONFIG_GLOBAL: join(settings, "config") };
    const stdout = await shellIn(clone.dir, { env })(example("README.md", "dist/cli.js demo"));
    expect(stdout).toMatch(/scripted.*harmless.*no regression.*harmful.*regressed.*unknown flag --share/s);
    expect(clone.git("status", "--porcelain", "--ignored")).toBe("");
    expect([TMPDIR, XDG_CACHE_HOME].flatMap((dir) => readdirSync(dir))).toEqual([]);
  });

  test("keeps what --keep and --out ask for, and blocks exactly the tasks that the change broke", async () => {
    const cwd = folder();
    const { stdout } = await benchgate(cwd, ["demo", "--keep", "my demo", "--out", "results", "--json"]);
    const { harmless, harmful } = JSON.parse(stdout);
    expect([harmless.verdict, harmful.verdict]).toEqual(["pass", "regression"]);
    const regressed = harmful.tasks.filter(({ status }: never) => status === "regressed").map(({ id }: never) => id);
    expect(regressed.sort()).toEqual(["launch-feature", "roll-out"]);
    expect(existsSync(join(cwd, "results/harmful/report.html"))).toBe(true);

    const kept = join(cwd, "my demo");
    writeFiles(kept, { [SKILL]: readFileSync(join(kept, SKILL), "utf8").split("## Frozen")[0] });
    const gate = await benchgate(kept, ["gate", "suites/acme", "--base", "main", "--json"]);
    expect(JSON.parse(gate.stdout).reasons).toContainEqual(
      expect.objectContaining({ kind: "critical", task: "frozen-flag" }),
    );
  });

  test("refuses to make its repository in a folder that holds something", async () => {
    const cwd = folder({ "mine/notes.txt": "" });
    expect(await benchgate(cwd, ["demo", "--keep", "mine"])).toMatchObject({ exitCode: 3 });
    expect(readdirSync(join(cwd, "mine"))).toEqual(["notes.txt"]);
  });
});

test("no task of the example passes by doing nothing, and every solution passes", async () => {
  const dir = folder();
  await makeExample(dir, []);
  expect(await benchgate(dir, ["validate", "suites/acme", "--prove"])).toMatchObject({ exitCode: 0 });
});
