import { join } from "node:path";
import type fc from "fast-check";
import { expect, test } from "vitest";
import { policySchema } from "../../../src/decide/policy.ts";
import { reportOf } from "../../../src/results/figures.ts";
import { compareImportedArms } from "../../../src/results/importers/comparison.ts";
import { readTrials } from "../../../src/results/importers/index.ts";
import { selectArm } from "../../../src/results/importers/select-arm.ts";
import { findTraces } from "../../../src/results/importers/traces.ts";
import { headerSchema, trialSchema } from "../../../src/results/model.ts";
import { damaged, mutatedJson, mutatedLines, readsOrRefuses } from "../../support/damage.ts";
import { folder, writeFiles } from "../../support/folders.ts";
import { zip } from "../../support/zip.ts";
import { evalEntries, harborTrial, inspectLog, inspectSample, promptfooOutput } from "./samples.ts";

const usage = { model_usage: { "mock/model": { input_tokens: 1, input_tokens_cache_read: 1, output_tokens: 1 } } };
const samples = [inspectSample(1, "C", usage), inspectSample("b", { a: 1 }, { error: { message: "x" } })];
const rows = promptfooOutput().results.results.filter((_, index) => [0, 10, 22].includes(index));
const attempt = { task: "a", arm: "b", phase: "run", index: 0, attempt: 0, outcome: "pass", costUsd: 1 };

test.for<[string, fc.Arbitrary<string | Buffer>]>([
  ["promptfoo.json", mutatedJson(() => ({ results: { results: rows } }))],
  ["promptfoo.jsonl", mutatedLines(() => rows)],
  ["inspect.json", mutatedJson(() => inspectLog(samples, { status: "cancelled" }))],
  ["harbor.json", mutatedJson(() => harborTrial(0, "AgentTimeoutError", { step_results: [{ agent_result: {} }] }))],
  ["log.jsonl", mutatedLines(() => [attempt, attempt])],
  ["table.jsonl", mutatedLines(() => [{ system: "s", task: "a", passed: true, seconds: 1, tags: ["x"], trial: 1 }])],
  ["table.csv", damaged(Buffer.from('system,task,trial,passed,cost_usd\na,"x,y",1,true,0.5\na,z,1,no,"1,5"\n'))],
  ["deflate.eval", damaged(zip(evalEntries(samples), 8))],
  ["zstd.eval", damaged(zip(evalEntries(samples), 93))],
])("a damaged %s gives a refusal, or a run that can be compared and saved", async ([name, contents]) => {
  const dir = folder();
  await readsOrRefuses(contents, async (content) => {
    writeFiles(dir, { [name]: content });
    const run = await readTrials(join(dir, name));
    const side = selectArm(run, run.trials[0].arm, { file: name, flag: "" });
    const { header, trials, ending } = compareImportedArms(side, side, policySchema.parse({}));
    expect(ending.decision?.verdict).not.toBe("regression");
    headerSchema.parse(header);
    for (const trial of trials) trialSchema.parse(trial);
  });
});

test("a damaged trace gives a refusal that names the file, or figures that can be saved", async () => {
  const dir = folder();
  const step = { source: "agent", message: "ok", timestamp: "2026-01-01T10:00:00Z", metrics: { prompt_tokens: 1 } };
  const call = { tool_calls: [{ tool_call_id: "1", function_name: "bash", arguments: { command: "ls" } }] };
  const atif = { schema_version: "ATIF-v1.7", agent: { name: "a" }, steps: [step, { ...step, ...call }] };
  writeFiles(dir, { "next.json": JSON.stringify(atif) });
  const contents = mutatedJson(() => ({ ...atif, continued_trajectory_ref: "next.json" }));
  await readsOrRefuses(contents, async (content) => {
    writeFiles(dir, { "t.json": content });
    const { sources } = await findTraces(["t.json"], { cwd: dir, out: join(dir, "out"), servers: [] });
    const { trajectory, seconds } = sources[0].read();
    trialSchema.parse({ ...attempt, ...reportOf(trajectory, { seconds }) });
  });
});
