import { readFileSync, readlinkSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { stringify } from "yaml";
import { hashFiles } from "../../src/git/snapshot.ts";
import { armOf } from "../../src/suite/arm.ts";
import { loadSuite, openRemotes } from "../../src/suite/load.ts";
import { type Files, folder } from "../support/folders.ts";
import { OK, scripted } from "../support/trials.ts";

async function load(files: Files, links: Record<string, string>, { task = {}, treatment = {}, ...rest }: any) {
  const treatments = { c: { agent: { command: "cat" }, ...treatment } };
  const text = stringify({ name: "s", treatments, tasks: [{ id: "a", prompt: "x", rubric: OK, ...task }], ...rest });
  const dir = join(
    folder(
      Object.fromEntries(
        Object.entries({ "s/suite.yaml": text, ...files }).map(([path, content]) => [`repo/${path}`, content]),
      ),
    ),
    "repo",
  );
  for (const [path, to] of Object.entries(links)) symlinkSync(to, join(dir, path));
  const snapshot = { dir, commit: null, files: hashFiles(dir), warnings: [] };
  const suite = await loadSuite(snapshot, "s/suite.yaml", openRemotes(dir, { cacheDir: dir }));
  return { suite, task: suite.tasks[0]!, arm: armOf("c", suite.treatments["c"]!, snapshot, suite.withheld) };
}

test("a change counts where a link in the instructions, a skill or `paths` leads to it", async () => {
  const files = { "docs/a.md": "", "docs/api/b.md": "", "docs/other.md": "", "real/acme/SKILL.md": "", "real/x/y": "" };
  const links = {
    "CLAUDE.md": "AGENTS.md",
    "AGENTS.md": "docs/a.md",
    skills: "real",
    "real/acme/api": "../../docs/api",
  };
  const { arm } = await load(files, links, { treatment: { skills: ["skills/acme"], paths: ["CLAUDE.md"] } });
  expect([...arm.counted.keys()]).toEqual([
    "AGENTS.md",
    "CLAUDE.md",
    "docs/a.md",
    "docs/api/b.md",
    "real/acme/SKILL.md",
    "real/acme/api",
    "skills",
  ]);
});

test("a link out of `hidden` or the library brings what it leads to, which counts in the fingerprint", async () => {
  const links = { "s/h/check.sh": "../common/check.sh", "s/h/same": "own", "s/h/up": "..", "s/lib/data": "../../data" };
  const loadWith = (text: string) =>
    load({ "s/common/check.sh": text, "s/h/own": "", "s/lib/a": "", "data/d": "rows" }, links, {
      task: { hidden: "h" },
      library: { path: "lib" },
    });
  const { suite, task, arm } = await loadWith("one");
  expect(readFileSync(join(task.hidden!, "check.sh"), "utf8")).toBe("one");
  expect(["same", "up"].map((name) => readlinkSync(join(task.hidden!, name)))).toEqual(["own", ".."]);
  expect([...hashFiles(suite.library!.dir).keys()]).toEqual(["a", "data/d"]);
  expect(arm.withheld).toContain("s/common/check.sh");
  expect((await loadWith("two")).task.fingerprint).not.toBe(task.fingerprint);
});

test("an answer that is part of a skill is refused, unless it is among the skill's tests", async () => {
  const files = { "acme/SKILL.md": "", "acme/examples/a": "", "acme/evals/a": "" };
  const loadWith = (solution: string) => load(files, {}, { task: { solution }, treatment: { skills: ["acme"] } });
  await expect(loadWith("../acme/examples")).rejects.toThrow("`solution` (acme/examples) overlaps acme");
  expect((await loadWith("../acme/evals")).arm.withheld).toContain("acme/evals");
});

test("a run names the files of a task that git ignores, and gives a trial what `files` links to", async () => {
  const files = { ".gitignore": "*.db\n__pycache__\n.benchgate\n", "evals/f/a": "", "shared.txt": "hello" };
  const repo = scripted({ tasks: { a: ["true", [{ file: "b", contains: "hello" }], { files: "f" }] }, files });
  repo.write({ "evals/f/data/shop.db": "", "evals/f/__pycache__/a.pyc": "", "other.db": "" });
  symlinkSync("../../shared.txt", join(repo.dir, "evals/f/b"));
  const { stdout, stderr } = await repo.once();
  expect(stdout + stderr).toContain("Git ignores evals/f/data/shop.db, so");
  expect(repo.outcomes()).toEqual({ a: "pass" });
});
