import { readdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { makeExample } from "../../src/commands/demo/example.ts";
import { example } from "../docs/pages.ts";
import { cloneOfProject } from "../docs/shell.ts";
import { benchgate } from "../support/cli.ts";
import { folder } from "../support/folders.ts";
import { shellOnNode20 } from "../support/node20.ts";

// `--keep` and `--out` are tested in docs/commands.test.ts, which needs such a run anyway.
describe("demo", () => {
  test("in a fresh clone on Node 20 it shows all three verdicts, whatever the user's git settings, and leaves nothing behind", async (context) => {
    const [clone, TMPDIR, XDG_CACHE_HOME] = [await cloneOfProject(), folder(), folder()];
    const settings = folder({
      config: "[commit]\ngpgSign = true\n[core]\nautocrlf = true\n[init]\ndefaultBranch = x\n",
    });
    const env = { TMPDIR, XDG_CACHE_HOME, GIT_CONFIG_GLOBAL: join(settings, "config") };
    const sh = await shellOnNode20(context, clone.dir, env);
    const stdout = await sh(example("README.md", "dist/cli.js demo"));
    expect(stdout).toMatch(
      /scripted.*harmless.*no regression.*harmful.*regressed.*unknown flag --share.*unseen.*2 tasks replayed unchanged.*\$0\.00/s,
    );
    expect(stdout).toMatch(/skills\/acme\/SKILL\.md:\d+:\s+│ - .*--percent.*\n +│ \+ .*--share/);
    expect(clone.git("status", "--porcelain", "--ignored")).toBe("");
    expect([TMPDIR, XDG_CACHE_HOME].flatMap((dir) => readdirSync(dir))).toEqual([]);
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
