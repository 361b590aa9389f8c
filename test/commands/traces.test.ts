import { dirname } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { benchgate } from "../support/cli.ts";
import { scriptedJudge, verdict } from "../support/judge.ts";
import { needData } from "../support/needs.ts";
import { AGENT_COMMAND, product, suite, task } from "../support/product.ts";

const OUT = ".benchgate/traces";
const lines = (...events: object[]) => events.map((event) => JSON.stringify(event)).join("\n");

const atif = (prompt: string, answer: string, more = {}) =>
  JSON.stringify({
    schema_version: "ATIF-v1.7",
    agent: { name: "scripted" },
    steps: [
      { source: "user", message: prompt, timestamp: "2026-01-01T10:00:00Z" },
      { source: "agent", message: answer, timestamp: "2026-01-01T10:00:20Z" },
    ],
    final_metrics: { total_prompt_tokens: 90, total_completion_tokens: 10, total_cost_usd: 0.5 },
    ...more,
  });

const STREAMS = {
  "live/claude.jsonl": lines(
    { type: "system", subtype: "init", model: "m" },
    { type: "result", subtype: "success", num_turns: 1, result: "sorry", duration_ms: 4000 },
  ),
  "live/claude.prompt.txt": "Refund order 7.\n",
  "live/codex.jsonl": lines(
    { type: "thread.started" },
    { type: "item.completed", item: { id: "1", type: "agent_message", text: "sorry" } },
    { type: "turn.completed", usage: { input_tokens: 5, output_tokens: 1 } },
  ),
  "live/gemini.jsonl": lines(
    { type: "init", session_id: "s", model: "m" },
    { type: "message", role: "user", content: "Say hello." },
    { type: "message", role: "assistant", content: "hello" },
    { type: "result", status: "success" },
  ),
  "live/opencode.jsonl": lines(
    { type: "text", sessionID: "s", part: { text: "hello" } },
    { type: "step_finish", sessionID: "s", part: { reason: "stop", tokens: { input: 5, output: 1 } } },
  ),
};

async function imported(repo, args: string[] = ["live"], env = {}) {
  const { exitCode, stdout, stderr } = await benchgate(repo.dir, ["import", "traces", "evals", ...args, "--json"], env);
  expect(stdout, stderr).not.toBe("");
  return { exitCode, result: JSON.parse(stdout), outcomes: repo.outcomes(OUT) };
}

test("traces are judged, stand beside the stored figures, and failures become tasks that the suite loads", async () => {
  const { judge, asked } = await scriptedJudge(verdict(false, "ask a person"), verdict(true));
  const keys = { judge, fallback: { matches: "a person" }, treatment: { agent: AGENT_COMMAND, secrets: ["SHOP_KEY"] } };
  const env = { SHOP_KEY: "sk-live-12345678" };
  const repo = product({
    "evals/suite.yaml": suite({ ...keys, tasks: [task("a"), task("b", { rubric: [{ run: "true" }] })] }),
    "live/1.json": atif("Cancel my order.", "Done."),
    "live/2.json": atif("Refund: #7\nwith key sk-live-12345678", "Please ask a person."),
    "live/3.json": atif("Do a.", "no idea"),
    "live/notes.json": "{}",
  });
  await benchgate(repo.dir, ["record", "evals"], env);
  const { exitCode, result, outcomes } = await imported(repo, ["live"], env);
  expect([exitCode, outcomes, asked.length]).toEqual([
    0,
    { "live/1.json": "pass", "live/2.json": "fail", a: "fail" },
    2,
  ]);
  expect(result).toMatchObject({
    live: { seconds: 20, costUsd: 0.5, tokens: 100, fallback: 1 / 3 },
    stored: { passRate: 1, fallback: 0 },
  });
  expect(repo.read(`${OUT}/report.html`)).toMatch(/stored trials had: pass rate 100%/);
  expect(result.warnings.join()).not.toContain("nothing but");

  const drafts = repo.read(`${OUT}/drafts.yaml`);
  expect(parse(drafts)).toMatchObject([{ prompt: "Refund: #7\nwith key [redacted]", tags: ["live"] }]);
  expect(
    [drafts, repo.read(`${OUT}/run.json`), repo.read(`${OUT}/report.html`), ...asked.map(({ body }) => body)].join(),
  ).not.toContain(env.SHOP_KEY);
  repo.write({ "evals/live.yaml": drafts, "evals/suite.yaml": suite({ judge, tasks: [{ include: "live.yaml" }] }) });
  expect((await repo.run("validate", "evals")).exitCode).toBe(0);
});

test("the four agents' streams get the checks that all tasks share, except those on figures that they do not report", async () => {
  const shared = [
    { answer: { lacks: "sorry" } },
    { max: { costUsd: 1 } },
    { tool: { never: "drop" }, critical: true },
    { run: "true" },
  ];
  const tasks = ["a", "b"].map((id) => task(id, { rubric: [...shared, { answer: { equals: id } }] }));
  const repo = product({ "evals/suite.yaml": suite({ tasks }), ...STREAMS });
  const { result, outcomes } = await imported(repo);
  expect(Object.values(outcomes)).toEqual(["fail", "fail", "pass", "pass"]);
  expect(result.warnings.join()).toContain("prompt is missing from 2 traces");
  expect(result.warnings.join()).toContain("2 traces passed, but only the checks that all tasks share");
  expect(parse(repo.read(`${OUT}/drafts.yaml`))).toMatchObject([{ prompt: "Refund order 7." }]);
  repo.write({
    "evals/live.yaml": repo.read(`${OUT}/drafts.yaml`),
    "evals/suite.yaml": suite({ tasks: [{ include: "live.yaml" }] }),
  });
  expect((await repo.run("validate", "evals")).exitCode).toBe(0);
});

test("a trace is never a pass where no check applies, the judge is down or the stream is cut short", async () => {
  const { judge } = await scriptedJudge({ moves: [{ status: 503 }] });
  const tasks = [task("a"), task("b", { rubric: [{ run: "true" }] })];
  const repo = product({ "live/1.json": atif("Hi", "ok"), "live/cut.jsonl": lines({ type: "thread.started" }) });
  for (const keys of [{ tasks }, { tasks, judge }]) {
    repo.write({ "evals/suite.yaml": suite(keys) });
    const { exitCode, result } = await imported(repo);
    expect([exitCode, result.scored.trials, result.live.passRate, result.live.seconds]).toEqual([2, 0, null, 20]);
  }
});

test("a bad file is named and the rest is scored", async () => {
  const { judge, asked } = await scriptedJudge(verdict(true));
  const circle = atif("Hi", "ok", { continued_trajectory_ref: "2.json" });
  const repo = product({
    "evals/suite.yaml": suite({ judge }),
    "live/1.json": atif("Hi", "ok"),
    "live/2.json": circle,
  });
  const { exitCode, result } = await imported(repo);
  expect([exitCode, result.errors, asked.length]).toEqual([2, [expect.stringMatching(/^live\/2.json .*cycle/)], 1]);
  expect((await repo.run("import", "traces", "evals", "live/2.json")).exitCode).toBe(3);
});

test("public ATIF files give their own totals, and a continuation is part of its trace", async (context) => {
  const file = needData(context, "formats/harbor/openhands_hello-world.trajectory.json");
  const { result } = await imported(product(), [dirname(file)]);
  const { default: data } = await import(file, { with: { type: "json" } });
  expect([result.traces, result.warnings.join()]).toEqual([2, expect.stringContaining("Skipped 2 files")]);
  expect((await imported(product(), [file])).result.live.tokens).toBe(
    data.final_metrics.total_prompt_tokens + data.final_metrics.total_completion_tokens,
  );
});

test("a judge with no price leaves the agent's cost known, as a lower bound", async () => {
  const { judge } = await scriptedJudge(verdict(true));
  const keys = { judge: { ...judge, model: judge.model.replace(/[^/]+$/, "unpriced") } };
  const repo = product({ "evals/suite.yaml": suite(keys), "live/1.json": atif("Hi", "ok") });
  const { result } = await imported(repo);
  expect([result.judgeCostUsd, JSON.parse(repo.read(`${OUT}/result.json`)).spent.costUsd]).toEqual([null, 0.5]);
  expect(repo.read(`${OUT}/summary.md`)).toContain("at least $0.50");
});
