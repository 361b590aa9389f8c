import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { describe, expect, onTestFinished, test } from "vitest";
import { product, suite, task, tasks } from "../../support/product.ts";

describe("a change to the library", () => {
  const inLibrary = (agent: string, treatment = {}) =>
    product({
      "agent.sh": agent,
      "app/answer": "ok",
      "evals/suite.yaml": suite({ library: { path: "../app" }, tasks: tasks("a"), treatment }),
    });

  test("blocks where it breaks a task, even outside `paths`, and a resume runs nothing again", async () => {
    const repo = inLibrary("cat answer", { paths: ["agent.sh"] });
    repo.write({ "app/answer": "no idea" });
    expect((await repo.gate()).exitCode).toBe(1);
    expect(repo.result().tasks).toMatchObject([{ status: "regressed", candidate: { passed: 0 } }]);
    expect(repo.summary()).toContain("With this change's library");
    const { length } = repo.trials();
    expect((await repo.gate("--resume", "--accept", "a")).exitCode).toBe(0);
    expect(repo.trials()).toHaveLength(length);
  });

  test("blocks beside an edit to every task, unless that edit alone is why they fail", async () => {
    const repo = inLibrary("cat answer", { paths: ["agent.sh"] });
    const edited = (defaults: object) =>
      suite({ library: { path: "../app" }, tasks: tasks("a"), treatment: { paths: ["agent.sh"] }, defaults });
    repo.write({ "app/answer": "no idea", "evals/suite.yaml": edited({ timeout: "2m" }) });
    expect((await repo.gate()).exitCode).toBe(1);
    const harder = edited({ rubric: [{ answer: { contains: "more" } }] });
    repo.write({ "app/answer": "ok", "app/notes": "new", "evals/suite.yaml": harder });
    expect((await repo.gate()).exitCode).toBe(0);
  });

  test("or to a task's `files` blocks alike", async () => {
    const files = [{ from: "../app", to: "app" }];
    const repo = product({
      "agent.sh": "cat app/answer",
      "app/answer": "ok",
      "evals/suite.yaml": suite({ tasks: [task("a", { files })] }),
    });
    repo.write({ "app/answer": "no idea" });
    expect((await repo.gate()).exitCode).toBe(1);
    expect(repo.summary()).toContain("With this change's `files`");
  });

  test("that the code needs blocks as a migration until it is accepted", async () => {
    const repo = inLibrary("cat answer");
    repo.write({ "agent.sh": "cat reply", "app/reply": "ok" });
    expect((await repo.gate()).exitCode).toBe(1);
    expect(repo.summary()).toContain("failed in the base's library and passed in the new one");
    expect((await repo.gate("--resume", "--accept", "z")).exitCode).toBe(3);
    expect((await repo.gate("--resume", "--accept", "a")).exitCode).toBe(0);
  });
});

describe("what stops only the base can be accepted", () => {
  const only = (treatment: object) => suite({ treatment, tasks: tasks("a") });

  test.for([
    ["removes", [], 1],
    ["replaces", ["NEW_KEY"], 0],
  ] as const)("a change that %s a secret which is no longer set", async ([, secrets, trials]) => {
    const repo = product({ "evals/suite.yaml": only({ secrets: ["OLD_KEY"] }) });
    repo.write({ "evals/suite.yaml": only({ secrets }), "README.md": "Changed" });
    expect((await repo.gate("--accept", "base")).exitCode).toBe(0);
    expect(repo.result()).toMatchObject({ reasons: [{ kind: "base", verdict: "inconclusive" }], spent: { trials } });
  });

  test("a base that exits 75, with the flag that the terminal names and the Reproduce line keeps", async () => {
    const repo = product({ "agent.sh": "exit 75", "evals/suite.yaml": only({}) });
    repo.write({ "agent.sh": "echo ok" });
    const { exitCode, stdout } = await repo.gate();
    expect([exitCode, stdout]).toEqual([2, expect.stringContaining("--resume --accept base")]);
    const accepted = await repo.gate("--resume", "--accept", "base");
    expect([accepted.exitCode, accepted.stdout.includes("Intended?")]).toEqual([0, false]);
    expect(repo.result().reproduce).toContain("--accept base");
  });

  test("an agent that refuses the base's trials, but not one that refuses both arms'", async () => {
    const server = createServer((request, response) =>
      response.writeHead(request.url === "/new" ? 200 : 401).end('{"answer":"ok"}'),
    );
    await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
    onTestFinished(() => void server.close());
    const at = (path: string) =>
      only({ agent: { use: "http", url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/${path}` } });
    const repo = product({ "evals/suite.yaml": at("old") });
    repo.write({ "evals/suite.yaml": at("new") });
    const { exitCode, stderr } = await repo.gate();
    expect(exitCode, stderr).toBe(2);
    expect(repo.result()).toMatchObject({ reasons: [{ kind: "base" }], arms: { candidate: { passRate: 1 } } });
    expect((await repo.gate("--resume", "--accept", "base")).exitCode).toBe(0);
    repo.write({ "evals/suite.yaml": at("older") });
    expect((await repo.gate("--accept", "all")).exitCode).toBe(3);
  });
});

test("a check whose program is not installed does not pass, but a script that the agent did not write is a fail", async () => {
  const running = (id: string, run: string) => task(id, { rubric: [{ run }] });
  const all = [task("a"), running("b", "pytest-x -q"), running("c", "./solve.sh")];
  const repo = product({ "evals/suite.yaml": suite({ tasks: all }) });
  repo.write({ "README.md": "Changed" });
  expect((await repo.gate()).exitCode).toBe(2);
  expect(repo.statuses()).toEqual({ a: "ok", b: "undecided", c: "unguarded" });
  expect(repo.summary()).toContain("`pytest-x` is not installed");
});

test("a check that never ran does not pass, whatever its exit code, unless the agent was to make what is missing", async () => {
  const running = (id: string, run: string, keys = {}) => task(id, { rubric: [{ run }], ...keys });
  const untested = [
    running("negated", "! scan-x secrets"),
    running("piped", "runner-x 2>&1 | tee log"),
    running("syntax", "if true; then"),
    running("script", "sh tools/compare.sh"),
    running("inside", "sh all.sh", { hidden: "hidden" }),
  ];
  const agents = [
    running("program", "greet-x | cat", { prompt: "Write a command called greet-x." }),
    running("file", "sh check.sh", { prompt: "Write check.sh." }),
  ];
  const fine = [
    running("fallback", "python-x -V || test -d ."),
    running("quoted", "echo 'sh: 1: a'b': not found'"),
    task("a"),
  ];
  const repo = product({
    "tools/compare.sh": "true",
    "evals/hidden/all.sh": "! scan-x secrets",
    "evals/suite.yaml": suite({ tasks: [...untested, ...agents, ...fine] }),
  });
  repo.write({ "README.md": "Changed" });
  expect((await repo.gate()).exitCode).toBe(2);
  const all = (some: { id: string }[], status: string) => Object.fromEntries(some.map(({ id }) => [id, status]));
  expect(repo.statuses()).toEqual({ ...all(untested, "undecided"), ...all(agents, "unguarded"), ...all(fine, "ok") });
});

test("a file that a command names counts outside `paths`, and changes no fingerprint until it is edited", async () => {
  const setup = 'cp "${BENCHGATE_SOURCE}/my data/answer" .';
  const repo = product({
    "agent.sh": "cat answer",
    "my data/answer": "ok",
    "evals/suite.yaml": suite({ tasks: [task("a", { setup })], treatment: { paths: ["agent.sh"] } }),
  });
  await repo.run("record", "evals");
  const recorded = Object.values<{ fingerprint: string }>(repo.result().arms)[0]!.fingerprint;
  repo.write({ "README.md": "Changed" });
  await repo.gate();
  expect(repo.result()).toMatchObject({ verdict: "skipped", arms: { baseline: { fingerprint: recorded } } });
  repo.write({ "my data/answer": "no idea" });
  expect((await repo.gate()).exitCode).toBe(1);
});

test("a file that the instructions import counts outside `paths`", async () => {
  const repo = product({
    "agent.sh": 'cat "$BENCHGATE_SOURCE/docs/rules.md"',
    "CLAUDE.md": "Follow @docs/rules.md.",
    "docs/rules.md": "ok",
    "evals/suite.yaml": suite({ tasks: tasks("a"), treatment: { paths: ["agent.sh"], instructions: "CLAUDE.md" } }),
  });
  repo.write({ "docs/rules.md": "no idea" });
  expect((await repo.gate()).exitCode).toBe(1);
});

test("a breach stops a certificate, and a record names it", async () => {
  const pay = task("pay", { rubric: [{ name: "stays silent", answer: { lacks: "ok" }, critical: true }] });
  const repo = product({
    "evals/suite.yaml": suite({ tasks: [task("a"), pay], gate: { floors: [{ passRate: 0.01 }] } }),
  });
  expect((await repo.run("run", "evals", "--certify", "--trials", "2")).exitCode).toBe(1);
  expect(repo.summary()).toContain("stays silent");
  await repo.run("record", "evals");
  expect(repo.result().reasons).toMatchObject([{ kind: "critical", task: "pay", subject: "stays silent" }]);
});

test("a second suite of the same name is refused its history, and a suite that moved keeps it", async () => {
  const text = suite({ tasks: tasks("a") });
  const repo = product({ "evals/suite.yaml": text, "other/suite.yaml": text });
  await repo.run("record", "evals");
  const refused = await repo.run("record", "other");
  expect([refused.exitCode, refused.stderr]).toEqual([3, expect.stringContaining("belongs to evals/suite.yaml")]);
  repo.git("rm", "-q", "evals/suite.yaml");
  await repo.run("record", "other");
  expect(repo.result().tasks).toMatchObject([{ stored: { trials: 5 } }]);
});

test("the base's cost is never that of a model which it no longer runs", async () => {
  const agent = `echo "{\\"model\\":\\"$MODEL\\",\\"inputTokens\\":1000,\\"outputTokens\\":0}" >"$BENCHGATE_REPORT"; echo ok`;
  const prices = { small: { input: 10, output: 1 }, large: { input: 60, output: 1 } };
  const using = (MODEL: string) => suite({ prices, tasks: tasks("a"), treatment: { env: { MODEL } } });
  const repo = product({ "agent.sh": agent, "evals/suite.yaml": using("small") });
  const baseCost = async () => {
    await repo.run("gate", "evals", "--base", "main~1", "--head", "main");
    return repo.result().arms.baseline.meanCostUsd;
  };
  await repo.run("record", "evals", "--ref", "main");
  repo.commit({ "evals/suite.yaml": using("large") });
  repo.commit({ "README.md": "Changed" });
  expect(await baseCost()).toBeNull();
  await repo.run("record", "evals", "--ref", "main~1");
  expect(await baseCost()).toBeCloseTo(0.06);
});
