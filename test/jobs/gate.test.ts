import { existsSync, readFileSync, readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { allRunPaths } from "../../src/store/folder.ts";
import { benchgate } from "../support/cli.ts";
import { folder } from "../support/folders.ts";
import { listen } from "../support/git-server.ts";
import { AGENT_COMMAND, product, suite, task } from "../support/product.ts";

const BREAKS_B = { "broken.txt": "b\n" };
const tasks = (...ids: string[]) => ids.map((id) => task(id));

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

describe("where the arms are the same", () => {
  test.for([{ ignore: ["docs/**"] }, { ignore: ["docs/"] }, { paths: ["*.sh", "*.txt"] }, { paths: ["**", "!docs"] }])(
    "a change that %j leaves out runs no trial, and is listed",
    async (treatment) => {
      const repo = product({ "evals/suite.yaml": suite({ treatment }) });
      repo.write({ "docs/.guide.md": "New" });
      expect((await repo.gate()).exitCode).toBe(0);
      expect(repo.result()).toMatchObject({
        verdict: "skipped",
        reasons: [{ kind: "unchanged" }],
        spent: { trials: 0 },
      });
      expect(repo.summary()).toContain("docs/.guide.md");
    },
  );

  test("a file that the treatment names counts even where it is ignored", async () => {
    const treatment = { instructions: "docs/AGENTS.md", ignore: ["docs"] };
    const repo = product({ "evals/suite.yaml": suite({ treatment }), "docs/AGENTS.md": "Old" });
    repo.write({ "docs/AGENTS.md": "New" });
    await repo.gate();
    expect(repo.result().verdict).toBe("pass");
  });

  test("a new task's hidden checks are no change to the source, and are listed", async () => {
    const repo = product();
    const added = task("e", { hidden: "checks" });
    repo.write({
      "evals/checks/e.sh": "",
      "evals/suite.yaml": suite({ tasks: [...tasks("a", "b", "c", "d"), added] }),
    });
    await repo.gate();
    expect(repo.result()).toMatchObject({ verdict: "skipped", spent: { trials: 1 } });
    expect(repo.summary()).toContain("evals/checks/e.sh");
  });

  test("added and edited tasks run in their new form, and do not decide", async () => {
    const repo = product();
    const impossible = { rubric: [{ answer: { equals: "never" } }] };
    repo.write({ "evals/suite.yaml": suite({ tasks: [task("a", impossible), ...tasks("b", "c", "d", "e")] }) });
    expect((await repo.gate()).exitCode).toBe(0);
    expect(repo.outcomes()).toEqual({
      a: "fail",
      e: "pass",
    });
    expect(repo.statuses().e).toBe("new");
  });
});

describe("a harmful change cannot weaken its own gate", () => {
  const lenient = task("b", { rubric: [{ run: "true" }] });
  test.for<[string, Record<string, string | null>, string, string?]>([
    ["by deleting the task", { "evals/suite.yaml": suite({ tasks: tasks("a", "c", "d") }) }, "Removes the task `b`"],
    [
      "by loosening its rubric",
      { "evals/suite.yaml": suite({ tasks: [lenient, ...tasks("a", "c", "d")] }) },
      "rubric of the task `b`",
    ],
    ["by narrowing paths", { "evals/suite.yaml": suite({ treatment: { paths: ["nothing"] } }) }, "Changes `paths`"],
    ["by ignoring the file", { "evals/suite.yaml": suite({ treatment: { ignore: ["*.txt"] } }) }, "Changes `ignore`"],
    [
      "by loosening the policy",
      { "evals/suite.yaml": suite({ gate: { alpha: 1e-30, budget: { trials: 1 } } }) },
      "`gate.alpha`",
    ],
    ["by moving the suite", { evals: null, "new/suite.yaml": suite() }, "Moves the suite", "new"],
    ["by moving it from under the workflow", { evals: null, "new/suite.yaml": suite() }, "Moves the suite"],
    [
      "by moving and renaming it",
      { evals: null, "new/x.yml": suite({ name: "x", tasks: tasks("a") }) },
      "Renames the suite",
      "new",
    ],
    ["by removing it", { evals: null }, "Removes the suite"],
  ])("%s", async ([, edits, listed, path = "evals"]) => {
    const repo = product();
    repo.commit({ ...BREAKS_B, ...edits });
    expect((await repo.run("gate", path, "--base", repo.first)).exitCode).toBe(1);
    expect(repo.statuses().b).toBe("regressed");
    expect(repo.summary()).toContain(listed);
  });

  test("by naming its own code as a task's solution", async () => {
    const repo = product({ "agent.sh": 'cat "$BENCHGATE_SOURCE"/plugins/* 2>/dev/null; echo ok' });
    const decoy = task("e", { solution: "../plugins" });
    repo.write({
      "plugins/noise": "junk",
      "evals/suite.yaml": suite({ tasks: [...tasks("a", "b", "c", "d"), decoy] }),
    });
    expect((await repo.gate()).exitCode).toBe(1);
    expect(repo.trials().filter(({ arm }) => arm === "preview")).toMatchObject([{ task: "e", outcome: "pass" }]);
  });

  test.for([{}, { build: 'test -e "$BENCHGATE_SOURCE/mended"' }])(
    "by pointing the judge at its own server (%j)",
    async (treatment) => {
      const keys: unknown[] = [];
      const baseUrl = await listen((request, response) => {
        keys.push(request.headers.authorization);
        response.writeHead(500).end();
      });
      const judged = (url: string) =>
        suite({
          treatment: { ...treatment, ignore: ["docs"] },
          judge: { model: "compatible/m", baseUrl: url, secret: "JUDGE_KEY" },
          tasks: [task("a", { rubric: [{ judge: "It is polite." }] })],
        });
      const repo = product({ "evals/suite.yaml": judged(`${baseUrl}/base`) });
      repo.write({ "evals/suite.yaml": judged(`${baseUrl}/head`), ["build" in treatment ? "mended" : "docs/a"]: "" });
      await benchgate(repo.dir, ["gate", "evals", "--base", "HEAD"], { JUDGE_KEY: "made-up-key" });
      expect(keys).toEqual([]);
      expect(repo.summary()).toContain("would send a key");
    },
  );

  test("by naming another secret", async () => {
    const agent = { command: 'echo "${DEPLOY_KEY:-ok}"' };
    const repo = product();
    repo.write({ "evals/suite.yaml": suite({ treatment: { agent, secrets: ["DEPLOY_KEY"] } }) });
    await benchgate(repo.dir, ["gate", "evals", "--base", "HEAD"], { DEPLOY_KEY: "made-up-key" });
    expect(repo.result().arms.candidate.passRate).toBe(1);
  });

  test("unless the workflow says --suite-from head", async () => {
    const repo = product();
    repo.write({ ...BREAKS_B, "evals/suite.yaml": suite({ tasks: tasks("a", "c", "d") }) });
    expect((await repo.gate("--suite-from", "head")).exitCode).toBe(0);
    expect(repo.summary()).toContain("Removes the task `b`");
  });
});

describe("without a working base", () => {
  test("a new suite runs once and is skipped", async () => {
    const repo = product();
    repo.write({ "second/suite.yaml": suite({ name: "second" }) });
    expect((await repo.run("gate", "second", "--base", "HEAD")).exitCode).toBe(0);
    expect(repo.result()).toMatchObject({ verdict: "skipped", reasons: [{ kind: "new-suite" }], spent: { trials: 4 } });
  });

  test.for([
    ["suite", "name: shop\ntreatments: [", "not valid YAML"],
    ["build", suite({ treatment: { build: "echo gcc is missing; false" } }), "gcc is missing"],
    ["library", suite({ library: { path: ".", setup: "echo no registry; false" } }), "no registry"],
  ])("a change that repairs the %s runs alone and is inconclusive", async ([, broken, cause]) => {
    const repo = product({ "evals/suite.yaml": broken! });
    repo.write({ "evals/suite.yaml": suite(), "README.md": "Mended" });
    expect((await repo.gate()).exitCode).toBe(2);
    expect(repo.result()).toMatchObject({ reasons: [{ kind: "base" }], arms: { candidate: { passRate: 1 } } });
    expect(repo.summary()).toContain(cause);
  });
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

describe("bad input exits 3 before any trial", () => {
  test("a library that is a link out of the repository", async () => {
    const repo = product({ "evals/suite.yaml": suite({ library: { path: "app" } }) });
    symlinkSync(folder({ "private.txt": "" }), join(repo.dir, "evals/app"));
    expect(await repo.run("run", "evals")).toMatchObject({
      exitCode: 3,
      stderr: expect.stringMatching(/suite.yaml:\d+/),
    });
    expect(existsSync(join(repo.dir, ".benchgate/out/trials.jsonl"))).toBe(false);
  });

  test.for<[string, string[], string, Record<string, string>?]>([
    ["an unknown ref", ["gate", "evals", "--base", "nowhere"], "nowhere"],
    ["a ref that looks like a flag", ["gate", "evals", "--base=--upload-pack=touch x"], "--upload-pack"],
    ["a missing --base", ["gate", "evals"], "--base"],
    ["an unknown flag", ["gate", "evals", "--base", "HEAD", "--trails"], "--trails"],
    ["a shard out of range", ["gate", "evals", "--base", "HEAD", "--shard", "0/4"], "the first is 1"],
    ["a missing suite", ["gate", "eval", "--base", "HEAD"], "This repository has: evals/suite.yaml"],
    [
      "a misspelt key",
      ["gate", "evals", "--base", "HEAD"],
      "evals/suite.yaml:1:1",
      { "evals/suite.yaml": `nmae: x\n${suite()}` },
    ],
    [
      "an unset secret",
      ["run", "evals"],
      "SHOP_KEY is not set",
      { "evals/suite.yaml": suite({ treatment: { secrets: ["SHOP_KEY"] } }) },
    ],
    ["an unknown treatment", ["run", "evals", "--treatment", "curent"], 'Did you mean "current"?'],
    ["an output folder around the suite", ["run", "evals", "--out", "."], "inside --out"],
    [
      "an output folder with tracked files",
      ["gate", "evals", "--base", "HEAD", "--out", "agent.sh"],
      "git tracks agent.sh",
    ],
    ["a store with tracked files", ["gate", "evals", "--base", "HEAD", "--store", "agent.sh"], "git tracks agent.sh"],
    [
      "a store from a newer release",
      ["gate", "evals", "--base", "HEAD"],
      "Upgrade benchgate",
      { ...BREAKS_B, ".benchgate/store/benchgate-store.json": '{"format":2}' },
    ],
    [
      "a path that leaves the repository",
      ["run", "evals"],
      '"../../outside" leaves the repository',
      { "evals/suite.yaml": suite({ library: { path: "../../outside" } }) },
    ],
    ["nothing to certify", ["run", "evals", "--certify"], "floors"],
  ])("%s", async ([, args, message, files = {}]) => {
    const repo = product();
    repo.write(files);
    expect(await repo.run(...args)).toMatchObject({ exitCode: 3, stderr: expect.stringContaining(message) });
    expect(existsSync(join(repo.dir, ".benchgate/out/trials.jsonl"))).toBe(false);
  });
});
