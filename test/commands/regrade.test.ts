import { expect, test } from "vitest";
import { scriptedJudge, verdict } from "../support/judge.ts";
import { product, suite, task } from "../support/product.ts";

const OUT = ".benchgate/out/regrade";

/** Runs the suite, takes the agent away, and regrades under other tasks. */
async function regraded(before: object[], after: object[], keys = {}, files = {}) {
  const repo = product({ "broken.txt": "b\n", "evals/suite.yaml": suite({ tasks: before, ...keys }), ...files });
  await repo.run("run", "evals", "--trials", "1");
  const log = repo.read(".benchgate/out/trials.jsonl");
  repo.write({ "agent.sh": null, "evals/suite.yaml": suite({ tasks: after, ...keys }) });
  const { exitCode, stdout } = await repo.run("regrade", "evals");
  expect(repo.read(".benchgate/out/trials.jsonl")).toBe(log);
  return { repo, exitCode, said: stdout.replaceAll(/\s+/g, " "), outcomes: repo.outcomes(OUT) };
}

test("a changed rubric turns outcomes both ways with no agent, and a command's first result stands", async () => {
  const both = (text: string, command: string) => ({ rubric: [{ answer: { contains: text } }, { run: command }] });
  const { repo, exitCode, said, outcomes } = await regraded(
    [task("a"), task("b", both("ok", "true")), task("c", both("no", "false")), task("d"), task("e")],
    [
      task("a", both("idea", "true")),
      task("b", both("idea", "true")),
      task("c", both("ok", "false")),
      task("d", { prompt: "Other." }),
    ],
  );
  expect([exitCode, outcomes]).toEqual([0, { a: "fail", b: "pass", c: "fail" }]);
  expect(said).toMatch(/1 from pass to fail \(a\)/);
  expect(said).toMatch(/Could not redo the checks (true; false|false; true) without the workspaces/);
  expect(said).toMatch(/prompt has changed since the trials ran: d.*no longer in the suite: e/);
  expect(repo.read(`${OUT}/trials/b/current-1/trajectory.json`)).toContain("no idea");
});

test("an edited command does not inherit the result of its name, and a pass without it exits 2", async () => {
  const named = (run: string) => [task("a", { rubric: [{ answer: { equals: "ok" } }, { name: "builds", run }] })];
  const { exitCode, said } = await regraded(named("true"), named("false"));
  expect([exitCode, said]).toEqual([2, expect.stringContaining("Could not apply the check builds")]);
});

test("a pass is not kept where `hidden` has changed, and a task with other `files` is skipped", async () => {
  const rubric = [{ answer: { equals: "ok" } }, { run: "sh check.sh" }];
  const { exitCode, said, outcomes } = await regraded(
    [task("a", { rubric, hidden: "old" }), task("b", { files: "old" })],
    [task("a", { rubric, hidden: "new" }), task("b", { files: "new" })],
    {},
    { "evals/old/check.sh": "true", "evals/new/check.sh": "false" },
  );
  expect([exitCode, Object.keys(outcomes)]).toEqual([2, ["a"]]);
  expect(said).toContain("Could not apply the check sh check.sh");
});

test("a crash stays a fail under any rubric, and an outage stays an error", async () => {
  const tasks = (rubric: object[]) => [task("a", { rubric }), task("b", { rubric })];
  const agent = { "agent.sh": 'echo ok; [ "$BENCHGATE_TASK" = a ] && exit 1; exit 75' };
  const { outcomes } = await regraded(
    tasks([{ answer: { equals: "x" } }]),
    tasks([{ answer: { lacks: "x" } }]),
    {},
    agent,
  );
  expect(outcomes).toEqual({ a: "fail", b: "error" });
});

test("the judge is asked only the questions that are new", async () => {
  const { judge, asked } = await scriptedJudge(verdict(false, "It is brief"), verdict(true));
  const judged = (id: string, criterion: string) => task(id, { rubric: [{ judge: criterion }] });
  const { outcomes } = await regraded(
    [judged("a", "It is kind"), judged("c", "It is kind")],
    [judged("a", "It is kind"), judged("c", "It is brief")],
    { judge },
  );
  expect([outcomes, asked.length]).toEqual([{ a: "pass", c: "fail" }, 3]);
});

test("an edited command is named where it is a task's only check", async () => {
  const only = (run: string) => [task("a", { rubric: [{ name: "builds", run }] })];
  const { exitCode, said } = await regraded(only("true"), only("false"));
  expect([exitCode, said]).toEqual([2, expect.stringContaining("Could not apply the check builds")]);
});
