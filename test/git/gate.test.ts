import { readdirSync } from "node:fs";
import { join } from "node:path";
import { execa, execaSync } from "execa";
import { expect, test } from "vitest";
import { hashFiles } from "../../src/git/snapshot.ts";
import { benchgate, repository } from "../support/cli.ts";
import { folder } from "../support/folders.ts";
import { gitServer, listen } from "../support/git-server.ts";
import { product, suite, task } from "../support/product.ts";

test.for([
  ["depth-1", ["--depth=1"]],
  ["partial", ["--filter=blob:none"]],
  ["partial, depth-1", ["--filter=blob:none", "--depth=1"]],
] as const)(
  "a gate in a %s clone, in a folder with spaces and other scripts, blocks and leaves no trace",
  async ([, flags]) => {
    const origin = product({ ".gitattributes": "* export-ignore\n", "notes.txt": "only the base has this" });
    origin.commit({ "broken.txt": "b\n", "notes.txt": "" });
    const url = (await gitServer()).publish("acme/shop", origin.dir);
    const [dir, TMPDIR] = [join(folder(), "my 仓库 'é'"), folder()];
    await execa("git", ["clone", "-q", ...flags, url, dir]);
    const before = hashFiles(join(dir, ".git"));
    const { exitCode, stdout } = await benchgate(dir, ["gate", "evals", "--base", "HEAD~1"], { TMPDIR });
    expect([exitCode, stdout]).toEqual([1, expect.stringMatching(/regressed: b\b/)]);
    expect(hashFiles(join(dir, ".git"))).toEqual(before);
    expect(execaSync("git", ["status", "--porcelain"], { cwd: dir }).stdout).toBe("");
    expect(readdirSync(TMPDIR)).toEqual([]);
  },
);

test("a partial clone fetches under the settings that its own place calls for", async () => {
  const origin = product({ "notes.txt": "only the base has this" });
  origin.commit({ "broken.txt": "b\n", "notes.txt": "" });
  const url = (await gitServer()).publish("acme/shop", origin.dir);
  const dir = join(folder(), "work");
  await execa("git", ["clone", "-q", "--filter=blob:none", url, dir]);
  await execa("git", ["remote", "set-url", "origin", "work:shop"], { cwd: dir });
  const settings = folder({
    global: '[includeIf "gitdir:work/"]\npath = work',
    work: `[url "${url}"]\ninsteadOf = work:shop`,
  });
  const GIT_CONFIG_GLOBAL = join(settings, "global");
  const { exitCode, stderr } = await benchgate(dir, ["gate", "evals", "--base", "HEAD~1"], { GIT_CONFIG_GLOBAL });
  expect(exitCode, stderr).toBe(1);
});

test("a library's files reach the workspace, and the result has its commit and the warning for a branch", async () => {
  const library = repository({ "my app/数据.txt": "here" });
  const url = (await gitServer()).publish("acme/library", library.dir);
  const tasks = [task("a", { rubric: [{ file: "数据.txt", contains: "here" }] })];
  const repo = product({ "evals/suite.yaml": suite({ library: { repo: url, ref: "main", path: "my app" }, tasks }) });
  const { stdout } = await repo.run("run", "evals", "--trials", "1");
  expect(repo.trials()).toMatchObject([{ outcome: "pass" }]);
  expect(repo.read(".benchgate/out/result.json")).toContain(library.first);
  expect(stdout).toMatch(/follows\s+the\s+branch\s+main/);
});

test("a library that cannot be reached exits 3 with its line, and is not taken for a broken base", async () => {
  const down = await listen((_request, response) => response.writeHead(503).end());
  const repo = product({ "evals/suite.yaml": suite({ library: { repo: `${down}/library.git`, ref: "v1" } }) });
  repo.write({ "broken.txt": "b\n" });
  const { exitCode, stderr } = await repo.gate();
  expect([exitCode, stderr]).toEqual([3, expect.stringMatching(/evals\/suite.yaml:\d+:\d+ +Cannot fetch .*503/)]);
});

test("a ref that looks like a flag exits 3", async () => {
  const { exitCode, stderr } = await product().run("gate", "evals", "--base=--output=planted");
  expect([exitCode, stderr]).toEqual([3, expect.stringContaining("is not a ref")]);
});
