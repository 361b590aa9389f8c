import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { allRunPaths } from "../../src/store/folder.ts";
import { benchgate } from "../support/cli.ts";
import { folder } from "../support/folders.ts";
import { AGENT_COMMAND, BREAKS_B, product, suite, task, tasks } from "../support/product.ts";

test("a harmless change passes with no trial of the base, once a baseline is stored", async () => {
  const repo = product();
  await repo.run("record", "evals");
  repo.write({ "README.md": "Hello" });
  const { exitCode, stdout } = await repo.gate("--json");
  expect(exitCode).toBe(0);
  expect(JSON.parse(stdout)).toEqual(repo.result());
  expect(repo.result()).toMatchObject({
    format: 1,
    suite: "shop",
    verdict: "pass",
    arms: { candidate: { passRate: 1, meanCostUsd: null }, baseline: { from: "stored", passRate: 1 } },
    spent: { costUsd: null },
  });
  expect(repo.trials().filter(({ arm }) => arm !== "candidate")).toEqual([]);
});

test("a change that breaks a task is blocked, and the checkout and the temporary folder stay as they were", async () => {
  const repo = product();
  repo.write(BREAKS_B);
  const [before, temporary] = [repo.git("status", "--porcelain"), folder()];
  const { exitCode } = await benchgate(repo.dir, ["gate", "evals", "--base", "HEAD"], { TMPDIR: temporary });
  expect(exitCode).toBe(1);
  expect(repo.statuses()).toEqual({ a: "ok", b: "regressed", c: "ok", d: "ok" });
  expect(repo.summary().split("\n")[0]).toContain("`b`");
  expect(repo.summary()).toContain("no idea");
  expect(repo.summary()).toContain(`benchgate gate evals --base ${repo.first.slice(0, 10)}`);
  for (const file of ["run.json", "report.html", "junit.xml"])
    expect(repo.read(`.benchgate/out/${file}`)).toContain("shop");
  expect(repo.git("status", "--porcelain")).toBe(before);
  expect(readdirSync(temporary)).toEqual([]);
});

test("a damaged stored run is left out and named, and the gate still blocks what broke", async () => {
  const repo = product();
  await repo.run("record", "evals");
  const [stored] = allRunPaths(join(repo.dir, ".benchgate/store"));
  repo.write({ ...BREAKS_B, [`.benchgate/store/${stored}`]: '{"format":1,"id":' });
  expect((await repo.gate()).exitCode).toBe(1);
  expect(repo.statuses()).toEqual({ a: "ok", b: "regressed", c: "ok", d: "ok" });
  expect(repo.summary()).toMatch(/a damaged run was left out.*\.json/);
});

test("--head judges a commit, whatever the working tree holds", async () => {
  const repo = product();
  const head = repo.commit(BREAKS_B);
  repo.write({ "broken.txt": "", evals: null });
  expect((await repo.gate("--head", head)).exitCode).toBe(1);
});

test("each arm's treatment comes from its own commit", async () => {
  const agent = { command: 'echo "$WORD"' };
  const repo = product({ "evals/suite.yaml": suite({ treatment: { agent, env: { WORD: "ok" } } }) });
  repo.write({ "evals/suite.yaml": suite({ treatment: { agent, env: { WORD: "no" } } }) });
  expect((await repo.gate()).exitCode).toBe(1);
});

test("--baseline and --candidate put other treatments in the arms", async () => {
  const treatments = { good: { agent: AGENT_COMMAND }, bad: { agent: { command: "echo no" } } };
  const repo = product({ "evals/suite.yaml": suite({ treatments }) });
  expect((await repo.gate("--baseline", "good", "--candidate", "bad")).exitCode).toBe(1);
  expect((await repo.gate("--baseline", "bad", "--candidate", "good")).exitCode).toBe(0);
  expect(await repo.gate()).toMatchObject({ exitCode: 3, stderr: expect.stringContaining("several treatments") });
});

test("a source holds no git history, suite file, hidden check or solution", async () => {
  const agent = { command: 'cd "$BENCHGATE_SOURCE" && find . -type f | sort | xargs' };
  const listed = task("a", {
    hidden: "checks",
    solution: "answers",
    rubric: [{ answer: { equals: "./agent.sh ./broken.txt" } }],
  });
  const repo = product({
    "evals/suite.yaml": suite({ treatment: { agent }, tasks: [{ include: "more.yaml" }] }),
    "evals/more.yaml": JSON.stringify([listed]),
    "evals/checks/test.sh": "secret",
    "evals/answers/out.txt": "secret",
  });
  await repo.run("run", "evals", "--trials", "1");
  expect(repo.trials()).toMatchObject([{ outcome: "pass" }]);
});

test("a build that fails in the candidate alone is a regression, with its output and no trial", async () => {
  const repo = product({ "evals/suite.yaml": suite({ treatment: { build: "sh make.sh" } }), "make.sh": "true" });
  repo.write({ "make.sh": "echo cannot find module orders >&2; exit 2" });
  expect((await repo.gate()).exitCode).toBe(1);
  expect(repo.result()).toMatchObject({ reasons: [{ kind: "build" }], spent: { trials: 0 } });
  expect(repo.summary()).toContain("cannot find module orders");
});

test("a build that asks to be tried again, and never works, is nobody's regression", async () => {
  const repo = product({ "evals/suite.yaml": suite({ treatment: { build: "sh make.sh" } }), "make.sh": "true" });
  repo.write({ "make.sh": "exit 75" });
  expect((await repo.gate()).exitCode).toBe(2);
});

test("a library that holds the suite gives no answer away, and edits to the suite leave it the same", async () => {
  const agent = { command: "find . -type f | sort | xargs" };
  const listed = task("a", { hidden: "checks", rubric: [{ answer: { equals: "./app.txt" } }] });
  const keys = { library: { path: "." }, treatment: { agent }, tasks: [listed] };
  const repo = product({ "evals/suite.yaml": suite(keys), "evals/checks/test.sh": "secret", "evals/app.txt": "" });
  repo.write({ "evals/suite.yaml": suite({ ...keys, tasks: [listed, { ...listed, id: "b" }] }) });
  await repo.gate();
  expect(repo.trials()).toMatchObject([{ task: "b", outcome: "pass" }]);
});

test("build and setup run once for each arm, and the library's setup once", async () => {
  const log = join(folder(), "log");
  const keys = {
    library: { path: "app", setup: `echo library >> ${log}` },
    treatment: { build: `echo build >> ${log}`, setup: `echo setup >> ${log}` },
  };
  const repo = product({ "evals/suite.yaml": suite(keys), "evals/app/a.txt": "" });
  repo.write({ "README.md": "Hello", "evals/suite.yaml": suite({ ...keys, tasks: tasks("a", "b", "c", "d", "e") }) });
  await repo.gate();
  const lines = readFileSync(log, "utf8").trim().split("\n");
  expect(lines.sort()).toEqual(["build", "build", "library", "setup", "setup"]);
});

test("paths that match no file skip nothing, and are named", async () => {
  const repo = product({ "evals/suite.yaml": suite({ treatment: { paths: ["scr"] } }) });
  expect((await repo.run("validate", "evals")).stdout).toContain('"scr" in `paths` matches no file');
  repo.write(BREAKS_B);
  expect((await repo.gate()).exitCode).toBe(1);
  expect(repo.summary()).toContain("`scr` in `paths` matches no file");
});

test("a gate that is refused leaves no earlier verdict to be read as its own", async () => {
  const repo = product();
  await repo.gate();
  expect(repo.result().verdict).toBe("skipped");
  await repo.run("gate", "evals", "--base", "nowhere");
  expect(repo.result).toThrow("ENOENT");
});

test("--suite-from head runs a new task even where the arms are the same", async () => {
  const repo = product();
  repo.write({ "evals/suite.yaml": suite({ tasks: tasks("a", "e") }) });
  await repo.gate("--suite-from", "head");
  expect(repo.trials()).toMatchObject([{ task: "e", outcome: "pass" }]);
});

test("confirm: false with nothing stored is inconclusive before any trial", async () => {
  const repo = product({ "evals/suite.yaml": suite({ gate: { confirm: false } }) });
  repo.write({ "README.md": "Hello" });
  expect((await repo.gate()).exitCode).toBe(2);
  expect(repo.trials()).toEqual([]);
});

test("a change that needs a secret which it adds is told to merge the name first", async () => {
  const repo = product();
  repo.write({ "evals/suite.yaml": suite({ treatment: { secrets: ["SHOP_KEY"], env: { KEY: "${SHOP_KEY}" } } }) });
  const { exitCode, stderr } = await benchgate(repo.dir, ["gate", "evals", "--base", "HEAD"], { SHOP_KEY: "made-up" });
  expect([exitCode, stderr]).toEqual([3, expect.stringContaining("the base commit, which lacks SHOP_KEY")]);
});

test("an agent that only errors is inconclusive, and is not stored", async () => {
  const repo = product({ "agent.sh": "exit 75" });
  repo.write({ "README.md": "Hello" });
  expect((await repo.gate()).exitCode).toBe(2);
  expect(repo.kinds()).toContain("errors");
  expect((await repo.run("record", "evals")).exitCode).toBe(2);
  repo.write({ "agent.sh": "echo ok" });
  await repo.gate();
  expect(repo.result().tasks[0].stored).toBeNull();
});

test("the control is shown beside the gated treatment, and never decides", async () => {
  const treatments = { current: { agent: AGENT_COMMAND }, plain: { agent: { command: "echo no" } } };
  const repo = product({ "evals/suite.yaml": suite({ treatments, gate: { control: "plain" } }) });
  repo.write({ "README.md": "Hello" });
  expect((await repo.gate()).exitCode).toBe(0);
  expect(repo.summary()).toMatch(/plain.*\+100|\+100.*plain/);
});
