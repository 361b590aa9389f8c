import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { sum } from "../../../src/decide/stats/sums.ts";
import { readTrials } from "../../../src/results/importers/index.ts";
import { needData } from "../../support/needs.ts";
import { zip } from "../../support/zip.ts";
import {
  PROMPTFOO,
  evalEntries,
  harborTrial,
  inspectLog,
  inspectSample,
  promptfooOutput,
  read,
  tally,
} from "./samples.ts";

const outcomes = (run) => run.trials.map((trial) => trial.outcome);

describe("public samples", () => {
  test.for<[string, number[]]>([
    ["inspect/2025-05-12T20-28-13-04-00_popularity.json", [2, 1, 0]],
    ["inspect/log_formats.json", [0, 1, 0]],
    ["inspect/log_formats.eval", [0, 1, 0]],
    ["inspect/log_streaming.eval", [3, 1, 0]],
    ["harbor/result.json", [1, 0, 0]],
    ["harbor/result-cancelled.json", [0, 0, 1]],
  ])("%s gives the counts that its tool reports", async ([name, counts], context) => {
    expect(Object.values(tally(await readTrials(needData(context, `formats/${name}`))))).toEqual([counts]);
  });

  test.for<[string, RegExp]>([
    ["promptfoo/output.json", /all 8 replies came from promptfoo's cache.*--no-cache/],
    ["inspect/2025-05-12T20-28-13-04-00_no-samples.json", /has no samples, and the run was cancelled/],
    ["inspect/2025-02-11T15-17-00-05-00_popularity_dPiJifoWeEQBrfWsAopzWr.eval", /none of its 10 samples has a score/],
    ["harbor/openhands_hello-world.trajectory.json", /trajectory has no outcome.*import traces/],
  ])("%s says why it has no trials", async ([name, message], context) => {
    await expect(readTrials(needData(context, `formats/${name}`))).rejects.toThrow(message);
  });

  test("Inspect's two formats of one log give the same tasks and trials", async (context) => {
    const [json, zipped] = await Promise.all(
      ["json", "eval"].map((kind) => readTrials(needData(context, `formats/inspect/log_formats.${kind}`))),
    );
    expect([zipped.header.tasks, zipped.trials]).toEqual([json.header.tasks, json.trials]);
    expect(json.trials[0]).toMatchObject({ inputTokens: 66, outputTokens: 2 });
  });
});

describe("promptfoo", () => {
  const edited = (edit: (row, index: number) => void) => {
    const output = promptfooOutput();
    output.results.results.forEach(edit);
    return read({ "out.json": output });
  };

  test("a run with repeats and errors gives promptfoo's own counts, cost and tokens, with repeats as one task", async () => {
    const run = await readTrials(PROMPTFOO);
    expect(run.header.tasks.map((task) => task.id)).toEqual(["says apple", "says pear", "word=plum"]);
    for (const { provider, metrics } of promptfooOutput().results.prompts) {
      expect(tally(run)[provider]).toEqual([metrics.testPassCount, metrics.testFailCount, metrics.testErrorCount]);
      const total = (figure) => sum(run.trials.filter(({ arm }) => arm === provider).map((trial) => trial[figure]));
      expect(total("costUsd")).toBeCloseTo(metrics.cost, 9);
      expect(total("tokens")).toBe(metrics.tokenUsage.total);
    }
    expect(run.trials.flatMap((trial) => trial.cause ?? [])).toEqual([
      "503 from the provider",
      "Error: connection dropped",
    ]);
  });

  test("JSON Lines, and versions with no failure reason, give the same counts", async () => {
    const counts = { old: [15, 0, 0], new: [8, 5, 2] };
    expect(
      tally(
        await read({
          "out.jsonl": promptfooOutput()
            .results.results.map((row) => JSON.stringify(row))
            .join("\n"),
        }),
      ),
    ).toEqual(counts);
    expect(tally(await edited((row) => delete row.failureReason))).toEqual(counts);
  });

  test("a cached reply is not a new trial", async () => {
    const run = await edited(
      (row) => row.response && (row.response.cached = row.repeatIndex > 0 && row.promptIdx === 0),
    );
    expect(tally(run).old).toEqual([3, 0, 0]);
    expect(run.header.warnings[0]).toMatch(/12 of 30 replies are left out/);
  });

  test("a grader that gave no verdict is an error", async () => {
    const run = await edited(
      (row) => row.failureReason === 1 && (row.gradingResult.componentResults[0].metadata = { graderError: true }),
    );
    expect(tally(run).new).toEqual([8, 0, 7]);
  });

  test("tests that share a description, and prompts that share a provider, stay apart", async () => {
    const run = await edited((row) => {
      row.testCase.description = "fruit";
      row.prompt.label = row.provider.label;
      row.provider = { id: "echo" };
    });
    expect(run.header.tasks.map((task) => task.id)).toEqual([
      "fruit (word=apple)",
      "fruit (word=pear)",
      "fruit (word=plum)",
    ]);
    expect(Object.keys(run.header.arms)).toEqual(["echo: old", "echo: new"]);
  });
});

describe("Inspect AI", () => {
  test("only a full score passes, and a bare NaN or an error is not an outcome", async () => {
    const samples = ["C", "I", "P", "N", 1, true, "yes", "0.5", "nan here"].map((value, id) =>
      inspectSample(id, value),
    );
    const log = inspectLog([...samples, inspectSample(9, "C", { error: { message: "429\nTraceback" } })]);
    const run = await read({ "log.json": JSON.stringify(log).replace('"nan here"', "NaN") });
    expect(outcomes(run).join(" ")).toBe("pass fail fail fail pass pass pass fail error error");
    expect(run.header.warnings[0]).toContain("--pass-at");
  });

  test("another score or pass mark can decide", async () => {
    const log = inspectLog([
      inspectSample(1, "C", { scores: { match: { value: "C" }, style: { value: { tone: 0.7 } } } }),
    ]);
    expect(outcomes(await read({ "log.json": log }))).toEqual(["pass"]);
    expect(outcomes(await read({ "log.json": log }, { score: "style.tone" }))).toEqual(["fail"]);
    expect(outcomes(await read({ "log.json": log }, { score: "style.tone", passAt: 0.7 }))).toEqual(["pass"]);
    await expect(read({ "log.json": log }, { score: "matc" })).rejects.toThrow('Did you mean "match"?');
  });

  test("input tokens gain the cache, and leave out the grader's", async () => {
    const own = { input_tokens: 10, input_tokens_cache_read: 200, input_tokens_cache_write: 30, output_tokens: 5 };
    const model_usage = { "mock/model": own, "mock/grader": { input_tokens: 999, output_tokens: 9 } };
    const { trials } = await read({ "log.json": inspectLog([inspectSample(1, "C", { model_usage })]) });
    expect(trials[0]).toMatchObject({ inputTokens: 240, cachedTokens: 200, tokens: 245, costUsd: null });
  });

  const used = (input_tokens, more = {}) => ({
    event: "model",
    output: { usage: { input_tokens, output_tokens: 1 } },
    ...more,
  });
  const spans = [
    { event: "span_begin", id: "s", type: "solvers" },
    used(90, { span_id: "s" }),
    used(500, { span_id: "s", cache: "read" }),
    { event: "span_begin", id: "g", type: "scorers" },
    { event: "span_begin", id: "inner", parent_id: "g", type: "agent" },
    used(800, { span_id: "inner" }),
  ];
  const selfGraded = { model_usage: { "mock/model": { input_tokens: 890, output_tokens: 2 } } };

  test.for<[string, object, number | null]>([
    ["spans", { events: spans }, 91],
    ["steps", { events: [used(90), { event: "step", type: "scorer", action: "begin" }, used(800)] }, 91],
    ["roles", { events: [used(90), used(800, { role: "grader" })] }, 91],
    ["nothing", { scores: { model_graded_qa: { value: "C" } } }, null],
  ])("a grader on the agent's own model is not counted, where %s tell them apart", async ([, more, tokens]) => {
    const { trials } = await read({ "log.json": inspectLog([inspectSample(1, "C", { ...selfGraded, ...more })]) });
    expect(trials[0].tokens).toBe(tokens);
  });

  test("a chunked sample gives the same task and trial as a whole one", async () => {
    const messages = ["user", "assistant", "tool", "assistant"].map((role) => ({ role }));
    const sample = inspectSample("a/b", "C", selfGraded);
    const parts = {
      "attachments/0": ["other"],
      "attachments/1": ["another", sample.input],
      sample: {
        ...sample,
        input: "attachment://2",
        message_refs: [
          [0, 2],
          [3, 5],
        ],
      },
      metadata: { any: 1 },
      skeleton: {},
      "messages/3": messages.slice(2),
      "messages/0": [...messages.slice(0, 2), { role: "tool" }],
      "events/10": spans.slice(4),
      "events/0": spans.slice(0, 2),
      "events/2": spans.slice(2, 4),
      "events/stats": {},
      "events/uuids": ["x"],
      "calls/0": [{}],
    };
    const entries = Object.entries(parts).map(([name, data]) => ({ name: `samples/a/b_epoch_1/${name}.json`, data }));
    const chunked = await read({ "log.eval": zip([...evalEntries([]), ...entries], 8) });
    const whole = await read({ "log.eval": zip(evalEntries([{ ...sample, messages, events: spans } as any]), 8) });
    expect([chunked.header.tasks, chunked.trials]).toEqual([whole.header.tasks, whole.trials]);
    expect(chunked.trials).toMatchObject([{ tokens: 91, steps: 1 }]);
  });

  test("samples that a cancelled run never reached are errors, until a retry in the same folder makes them good", async () => {
    const cancelled = inspectLog([inspectSample(1, "C")], { status: "cancelled" });
    expect(outcomes(await read({ "a.json": cancelled }))).toEqual(["pass", "error", "error"]);
    const retried = await read(
      { "a.json": cancelled, "b.json": inspectLog([1, 2, 3].map((id) => inspectSample(id, "C"))) },
      {},
      ".",
    );
    expect([tally(retried)["mock/model"][0], retried.ending.undone]).toEqual([3, 0]);
  });

  test.for([0, 8, 93] as const)(
    "a .eval packed with method %i is read, and a sample written twice counts once",
    async (method) => {
      const samples = [inspectSample(1, "I"), inspectSample(1, "C"), inspectSample(1, "I", { epoch: 2 })];
      expect(outcomes(await read({ "log.eval": zip(evalEntries(samples), method) }))).toEqual(["pass", "fail"]);
    },
  );

  test("the log of a run that was killed is read from its journal", async () => {
    const start = { name: "_journal/start.json", data: { version: 2, eval: inspectLog().eval } };
    const run = await read({ "log.eval": zip([start, ...evalEntries([inspectSample(1, "C")]).slice(1)], 8) });
    expect([outcomes(run), run.header.warnings]).toEqual([
      ["pass", "error", "error"],
      ["The Inspect run of quiz has not finished."],
    ]);
  });
});

describe("Harbor", () => {
  test.for<[number | null, string | undefined, string]>([
    [1, "AgentTimeoutError", "pass"],
    [0, "AgentTimeoutError", "fail"],
    [null, "AgentTimeoutError", "fail"],
    [0, undefined, "fail"],
    [0, "ContextWindowExceededError", "fail"],
    [0, "ApiRateLimitError", "error"],
    [null, "VerifierTimeoutError", "error"],
    [null, undefined, "error"],
  ])("reward %s beside %s is a %s", async ([reward, exception, outcome]) => {
    expect(outcomes(await read({ "result.json": harborTrial(reward, exception) }))).toEqual([outcome]);
  });

  test("an agent that could not be installed has not failed", async () => {
    const trial = harborTrial(null, "NonZeroAgentExitCodeError", { agent_execution: null });
    expect(outcomes(await read({ "result.json": trial }))).toEqual(["error"]);
  });

  test("a job's folder gives each trial once, with the cache counted once and null counts unknown", async () => {
    const first = harborTrial(1, undefined, { id: "a" });
    const files = {
      "result.json": { n_total_trials: 2, trial_results: [first] },
      "config.json": {},
      "a/result.json": first,
      "b/result.json": harborTrial(0, undefined, { id: "b", agent_result: { n_input_tokens: null } }),
    };
    expect((await read(files, {}, ".")).trials).toMatchObject([
      { index: 0, tokens: 1050, cachedTokens: 800, costUsd: null, seconds: 30 },
      { index: 1, tokens: null },
    ]);
    await expect(read({ "result.json": { n_total_trials: 2 } })).rejects.toThrow("Give the job's folder");
  });

  test("an agent that counts its cache apart has it added in every trial, and what it did not count is unknown", async () => {
    const counts = [
      [20, 900_000, 1000],
      [5000, 300, 10],
      [0, null, 0],
    ];
    const files = counts.map(([n_input_tokens, n_cache_tokens, n_output_tokens], at) => [
      `${at}/result.json`,
      harborTrial(1, undefined, { agent_result: { n_input_tokens, n_cache_tokens, n_output_tokens, cost_usd: 0 } }),
    ]);
    const run = await read(Object.fromEntries(files), {}, ".");
    expect(run.trials.map(({ tokens, costUsd }) => [tokens, costUsd])).toEqual([
      [901_020, null],
      [5310, null],
      [null, null],
    ]);
    expect(run.header.warnings).toEqual([expect.stringContaining("counts cached tokens separately")]);
  });

  test("two versions of a task are not pooled", async () => {
    const files = {
      "a/result.json": harborTrial(1),
      "b/result.json": harborTrial(1, undefined, { task_checksum: "new" }),
    };
    await expect(read(files, {}, ".")).rejects.toThrow('two versions of "fix-git"');
  });
});

describe("a folder of results", () => {
  const warnings = async (files) => (await read(files, {}, ".")).header.warnings;

  test("keeps only the newest run of a task, unless they are a retry or of one commit", async () => {
    const log = inspectLog([inspectSample(1, "C")]);
    const again = (more) => ({ "a.json": log, "b.json": { ...log, eval: { ...log.eval, ...more } } });
    expect(await warnings(again({ task_id: "run-2" }))).toEqual([
      expect.stringContaining("newest run counts for `quiz/1`"),
    ]);
    const run = (value, created, dirty) =>
      inspectLog([inspectSample(1, value)], {
        eval: { ...log.eval, task_id: created, created, revision: { commit: "c", dirty } },
      });
    const both = async (dirty) =>
      outcomes(
        await read({ "a.json": run("I", "2026-02-02", dirty), "b.json": run("C", "2026-01-01", dirty) }, {}, "."),
      );
    expect([await both(true), await both(false)]).toEqual([["fail"], ["fail", "pass"]]);
    expect(await warnings(again({}))).toEqual([]);
    expect(await warnings(again({ task_id: "run-2", task: "other" }))).toEqual([]);
    const evals = Object.fromEntries(["a", "b"].map((id) => [`${id}.json`, { ...promptfooOutput(), evalId: id }]));
    expect(await warnings(evals)).toEqual([expect.stringContaining("Only the newest run")]);
  });

  test("says where a Harbor job lacks some of its trials", async () => {
    const job = (size) => ({ "result.json": { n_total_trials: size }, "a/result.json": harborTrial(1) });
    expect(await warnings(job(5))).toEqual(["The job has results for only 1 of its 5 trials."]);
    expect(await warnings(job(1))).toEqual([]);
  });
});

test.for<[string, string | Uint8Array, string]>([
  ["junit.xml", '<?xml version="1.0"?>\n<testsuites><testsuite name="a"/></testsuites>', "JUnit XML"],
  ["s.jsonl", '{"parentUuid":null,"sessionId":"1","type":"user","message":{}}', "a Claude Code session log"],
  ["rollout.jsonl", '{"timestamp":"1","type":"session_meta","payload":{}}', "a Codex session log"],
  ["out.jsonl", '{"type":"system","subtype":"init"}', "an agent's output stream"],
  ["spans.json", '{"resourceSpans":[]}', "an OpenTelemetry trace export"],
  ["jest.json", '{"numTotalTests":1}', "a Jest or Vitest report"],
  ["report.html", "<!DOCTYPE html><p>", "a web page"],
  ["trials.xlsx", zip([{ name: "xl/workbook.xml", data: {} }], 8), "a spreadsheet"],
  ["trials.csv.gz", gzipSync("task,passed"), "a compressed file"],
])("%s is named for what it is, alone or in a folder", async ([name, content, kind]) => {
  await expect(read({ [name]: content })).rejects.toThrow(`this is ${kind}`);
  await expect(read({ [name]: content }, {}, ".")).rejects.toThrow(`this is ${kind}`);
});
