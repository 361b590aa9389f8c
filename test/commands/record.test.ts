import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { allRunPaths, readRuns } from "../../src/store/folder.ts";
import { readStored } from "../../src/store/read.ts";
import { benchgate } from "../support/cli.ts";
import { writeFiles } from "../support/folders.ts";
import { project } from "../support/store.ts";

type Project = ReturnType<typeof project>;

const storeIn = (repo: Project) => ({ dir: join(repo.dir, ".benchgate/store"), suite: "sdk" });
const reasons = (repo: Project) =>
  repo.result().reasons.map(({ kind, task }) => [kind, task].filter(Boolean).join(" "));

function stored(repo: Project, id: string, treatment = "current") {
  const baseline = readStored(storeIn(repo));
  const found = baseline.of(
    treatment,
    baseline.tasks("current").find((task) => task.id === id)!,
  );
  return found && `${found.passed}/${found.trials}`;
}

test("the first record runs five trials per task, the next one, and the control is kept beside them", async () => {
  const repo = project({ gate: { control: "plain" } });
  expect((await repo.run("record", ".")).exitCode).toBe(0);
  expect(repo.trials()).toHaveLength(40);
  repo.commit({ "notes.md": "harmless" });
  expect((await repo.run("record", ".")).exitCode).toBe(0);
  expect(repo.trials()).toHaveLength(8);
  expect([stored(repo, "a"), stored(repo, "a", "plain")]).toEqual(["6/6", "0/6"]);
  expect(repo.git("status", "--porcelain")).toBe("");

  const { dir } = storeIn(repo);
  const everything = allRunPaths(dir).map((path) => readFileSync(join(dir, path), "utf8"));
  expect(everything.join()).not.toMatch(/private prompt|right|no idea|grep/);
});

test("a task that breaks fails the record, and every comment says so until it is fixed", async () => {
  const repo = project();
  await repo.run("record", ".");
  const breaking = repo.commit({ broken: "a\n" });
  expect((await repo.run("record", ".")).exitCode).toBe(1);
  expect(reasons(repo)).toEqual(["task a"]);
  expect([stored(repo, "a"), stored(repo, "b")]).toEqual(["0/5", "6/6"]);

  repo.commit({ "notes.md": "harmless" });
  expect((await repo.run("record", ".")).exitCode).toBe(1);
  expect((await repo.run("gate", ".", "--base", "HEAD~1")).exitCode).toBe(0);
  expect(repo.summary()).toContain(`\`a\` has been broken on main since ${breaking.slice(0, 7)}`);

  repo.commit({ broken: "" });
  expect((await repo.run("record", ".")).exitCode).toBe(0);
  expect(reasons(repo)).toEqual(["mended a"]);
  expect(readStored(storeIn(repo)).alerts).toEqual([]);
  expect(stored(repo, "a")).toBe("5/5");
});

test("a gate does not take a later commit's trials, or uncommitted work's, for its base's", async () => {
  const repo = project();
  await repo.run("record", ".");
  repo.write({ broken: "b\n" });
  expect((await repo.run("record", ".")).stdout).toContain("uncommitted changes");
  repo.commit();
  await repo.run("record", ".");
  repo.git("checkout", "-q", "-b", "feature");
  repo.commit({ "notes.md": "harmless" });
  await repo.run("record", ".");
  for (const base of ["HEAD~2", "main~1"]) {
    expect((await repo.run("gate", ".", "--base", base)).exitCode).toBe(1);
    expect([reasons(repo), repo.summary()]).toEqual([["task b"], expect.not.stringContaining("has been broken")]);
  }
});

test("a collapse of the suite is not stored until it is accepted", async () => {
  const repo = project();
  await repo.run("record", ".");
  repo.commit({ broken: "a\nb\nc\n" });
  const refused = await repo.run("record", ".");
  expect(refused.exitCode).toBe(1);
  expect(refused.stdout).toContain("--accept-all");
  expect(stored(repo, "a")).toBe("5/5");

  expect((await repo.run("record", ".", "--accept-all")).exitCode).toBe(0);
  expect(stored(repo, "a")).toBe("0/5");
  expect(readStored(storeIn(repo)).alerts).toEqual([]);
});

test("an accepted task takes its new level, and another that broke with it still fails the record", async () => {
  const repo = project();
  await repo.run("record", ".");
  repo.commit({ broken: "a\nb\n" });
  const { exitCode, stdout } = await repo.run("record", ".", "--accept", "a", "--accept", "bb");
  expect(exitCode).toBe(1);
  expect(reasons(repo)).toEqual(["task b", "accepted a"]);
  expect(stdout).toContain('There is no task "bb" to accept. Did you mean "b"?');
});

test("a break with no change in the repository is drift, until it recovers", async () => {
  const repo = project();
  await repo.run("record", ".");
  writeFiles(repo.outside, { model: "c\n" });
  await repo.run("record", ".");
  expect(reasons(repo)).toEqual(["task c", "drift c"]);
  writeFiles(repo.outside, { model: "" });
  await repo.run("record", ".");
  expect(reasons(repo)).toEqual(["mended c"]);
});

test("an outage is inconclusive and stays out of the baseline", async () => {
  const repo = project({ files: { erring: "a\nb\nc\nd\n" } });
  const { exitCode, stdout } = await repo.run("record", ".");
  expect(exitCode).toBe(2);
  expect(stdout).toContain("The baseline was not updated");
  expect(readStored(storeIn(repo)).latest).toBeNull();
});

test("an agent that crashes in every trial does not become the baseline", async () => {
  const repo = project();
  repo.commit({ "suite.yaml": repo.read("suite.yaml").replace('"command":"grep', '"command":"exit 9; grep') });
  expect((await repo.run("record", ".")).exitCode).toBe(2);
  expect(readStored(storeIn(repo)).latest).toBeNull();
});

test("errors in one task leave the others stored, and the record inconclusive", async () => {
  const repo = project({ files: { erring: "d\n" } });
  expect((await repo.run("record", ".")).exitCode).toBe(2);
  expect([stored(repo, "a"), stored(repo, "d")]).toEqual(["5/5", undefined]);
});

test("a record that the budget stopped is finished by --resume, and counts once however often it is resumed", async () => {
  const repo = project({ gate: { budget: { trials: 12 } } });
  expect((await repo.run("record", ".")).exitCode).toBe(2);
  expect(reasons(repo)).toEqual(["budget"]);
  expect(["a", "b", "c", "d"].map((id) => stored(repo, id))).toEqual(Array(4).fill("3/3"));
  repo.write({ "suite.yaml": repo.read("suite.yaml").replace('"trials":12', '"trials":99') });
  expect((await repo.run("record", ".", "--resume")).exitCode).toBe(0);
  expect((await repo.run("record", ".", "--resume")).exitCode).toBe(0);
  expect(repo.trials().filter((entry) => entry.outcome)).toHaveLength(20);
  expect(readRuns(storeIn(repo)).runs).toHaveLength(1);
  expect(stored(repo, "a")).toBe("5/5");
});

test("a break that the budget cut short is proven by the next record", async () => {
  const repo = project();
  await repo.run("record", ".");
  const unlimited = repo.read("suite.yaml");
  repo.commit({ broken: "a\n", "suite.yaml": unlimited.replace('"gate":{', '"gate":{"budget":{"trials":8},') });
  expect((await repo.run("record", ".")).exitCode).toBe(2);
  expect(stored(repo, "a")).toBe("5/6");
  repo.commit({ "suite.yaml": unlimited });
  expect((await repo.run("record", ".")).exitCode).toBe(1);
});

test("an older commit that is recorded late joins the history and leaves the baseline, even one made in the same second", async () => {
  const repo = project();
  vi.stubEnv("GIT_COMMITTER_DATE", "2026-01-01T00:00:00Z");
  const [older, newer] = ["a\n", ""].map((broken) => repo.commit({ broken }));
  vi.unstubAllEnvs();
  await repo.run("record", ".", "--ref", newer!);
  expect((await repo.run("record", ".", "--ref", older!)).exitCode).toBe(0);
  expect(readRuns(storeIn(repo)).runs.map(({ commit }) => commit)).toEqual([older, newer]);
  expect(stored(repo, "a")).toBe("5/5");
});

test("an edited task gets a new baseline, and each branch has its own baseline", async () => {
  const repo = project();
  await repo.run("record", ".");
  repo.commit({ "suite.yaml": repo.read("suite.yaml").replace("prompt for a", "request for a") });
  await repo.run("record", ".");
  expect([stored(repo, "a"), stored(repo, "b")]).toEqual(["5/5", "6/6"]);

  repo.git("branch", "release/1.x");
  await repo.run("record", ".", "--ref", "release/1.x");
  expect(readRuns({ ...storeIn(repo), branch: "release/1.x" }).runs.map(({ branch }) => branch)).toEqual([
    "release/1.x",
  ]);
  expect(stored(repo, "b")).toBe("6/6");
});

test("eight records at once, each pushed to one remote, leave eight runs in the folder they share and on the branch", async () => {
  const repo = project();
  const remote = join(repo.outside, "remote.git");
  repo.git("init", "-q", "--bare", remote);
  repo.git("remote", "add", "origin", remote);
  const before = [repo.git("for-each-ref"), repo.git("count-objects"), repo.read(".git/config")];
  const eight = Array.from({ length: 8 }, (_, index) => join(repo.outside, String(index)));
  await Promise.all(eight.map((out) => repo.run("record", ".", "--out", out)));
  const { dir } = storeIn(repo);
  const paths = allRunPaths(dir);
  expect(paths).toHaveLength(8);

  const pushes = paths.map((path, index) => {
    writeFiles(`${eight[index]}-store`, { [path]: readFileSync(join(dir, path)) });
    return repo.run("store", "push", "--store", `${eight[index]}-store`);
  });
  expect((await Promise.all(pushes)).map(({ stdout }) => stdout)).toEqual(eight.map(() => "Pushed 1 new run."));
  expect([repo.git("for-each-ref"), repo.git("count-objects"), repo.read(".git/config")]).toEqual(before);

  repo.git("clone", "-q", "-b", "benchgate-data", remote, join(repo.outside, "clone"));
  const { stdout } = await benchgate(repo.outside, ["history", "--store", "clone", "--json"]);
  expect(JSON.parse(stdout).runs).toHaveLength(8);
});

test("a store that cannot be used is refused before any trial", async () => {
  const repo = project({ files: { "newer/benchgate-store.json": '{"format":2}' } });
  for (const [store, problem] of [
    ["newer", "Upgrade benchgate"],
    [join(repo.outside, "model"), "cannot write the store here"],
  ]) {
    const { exitCode, stderr } = await repo.run("record", ".", "--store", store!);
    expect([exitCode, stderr]).toEqual([3, expect.stringContaining(problem!)]);
  }
  expect(existsSync(join(repo.dir, ".benchgate/out/trials.jsonl"))).toBe(false);
});
