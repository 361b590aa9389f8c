import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { policySchema } from "../../src/decide/policy.ts";
import { compareSides } from "../../src/importers/comparison.ts";
import { readTrials } from "../../src/importers/index.ts";
import { sideOf } from "../../src/importers/side.ts";
import { readTrace } from "../../src/importers/traces.ts";
import { InputError } from "../../src/input/errors.ts";
import { headerSchema, trialSchema } from "../../src/output/schema.ts";
import { reportOf } from "../../src/trial/figures.ts";
import { folder, writeFiles } from "../support/folders.ts";
import { evalEntries, harborTrial, inspectLog, inspectSample, promptfooOutput, zip } from "./samples.ts";

const RUNS = { seed: Number(process.env.FUZZ_SEED ?? 5), numRuns: Number(process.env.FUZZ_RUNS ?? 120) };
const ODD = [
  undefined,
  null,
  true,
  -1,
  0.5,
  1e308,
  "",
  "__proto__",
  "constructor",
  [],
  [null],
  {},
  { __proto__: null, a: {} },
];

/** Puts odd values at a few places anywhere in the data. */
function mutated(make: () => object) {
  const places = (node): [object, string][] =>
    typeof node === "object" && node ? Object.keys(node).flatMap((key) => [[node, key], ...places(node[key])]) : [];
  return fc.array(fc.tuple(fc.nat(), fc.constantFrom(...ODD)), { minLength: 1, maxLength: 3 }).map((edits) => {
    const data = JSON.parse(JSON.stringify(make()));
    const all = places(data);
    for (const [at, value] of edits) Reflect.set(...all[at % all.length], value);
    return data;
  });
}

const damaged = (bytes: Buffer) =>
  fc
    .tuple(fc.array(fc.tuple(fc.nat(), fc.nat(255)), { minLength: 1, maxLength: 4 }), fc.boolean())
    .map(([edits, cut]) => {
      const copy = Buffer.from(bytes);
      for (const [at, value] of edits) copy[at % copy.length] = value;
      return cut ? copy.subarray(0, copy.length - (edits[0][0] % 3)) : copy;
    });

const usage = { model_usage: { "mock/model": { input_tokens: 1, input_tokens_cache_read: 1, output_tokens: 1 } } };
const samples = [inspectSample(1, "C", usage), inspectSample("b", { a: 1 }, { error: { message: "x" } })];
const rows = promptfooOutput().results.results.filter((_, index) => [0, 10, 22].includes(index));
const attempt = { task: "a", arm: "b", phase: "run", index: 0, attempt: 0, outcome: "pass", costUsd: 1 };
const json = (make: () => object) => mutated(make).map((data) => JSON.stringify(data));
const lines = (make: () => object[]) => mutated(make).map((data) => data.map((row) => JSON.stringify(row)).join("\n"));

test.for<[string, fc.Arbitrary<string | Buffer>]>([
  ["promptfoo.json", json(() => ({ results: { results: rows } }))],
  ["promptfoo.jsonl", lines(() => rows)],
  ["inspect.json", json(() => inspectLog(samples, { status: "cancelled" }))],
  ["harbor.json", json(() => harborTrial(0, "AgentTimeoutError", { step_results: [{ agent_result: {} }] }))],
  ["log.jsonl", lines(() => [attempt, attempt])],
  ["table.jsonl", lines(() => [{ system: "s", task: "a", passed: true, seconds: 1, tags: ["x"], trial: 1 }])],
  ["table.csv", damaged(Buffer.from('system,task,trial,passed,cost_usd\na,"x,y",1,true,0.5\na,z,1,no,"1,5"\n'))],
  ["deflate.eval", damaged(zip(evalEntries(samples), 8))],
  ["zstd.eval", damaged(zip(evalEntries(samples), 93))],
])("a damaged %s gives a refusal, or a run that can be compared and saved", async ([name, contents]) => {
  const dir = folder();
  const seen = new Set();
  const property = fc.asyncProperty(contents, async (content) => {
    writeFiles(dir, { [name]: content });
    const run = await readTrials(join(dir, name)).catch((error) =>
      error instanceof InputError ? undefined : Promise.reject(error),
    );
    seen.add(run ? "read" : "refused");
    if (!run) return;
    const side = sideOf(run, run.trials[0].arm, { file: name, flag: "" });
    const { header, trials, ending } = compareSides(side, side, policySchema.parse({}));
    expect(ending.decision?.verdict).not.toBe("regression");
    headerSchema.parse(header);
    for (const trial of trials) trialSchema.parse(trial);
  });
  await fc.assert(property, RUNS);
  expect(seen).toEqual(new Set(["read", "refused"]));
});

test("a damaged trace gives a refusal that names the file, or figures that can be saved", () => {
  const dir = folder();
  const step = { source: "agent", message: "ok", timestamp: "2026-01-01T10:00:00Z", metrics: { prompt_tokens: 1 } };
  const call = { tool_calls: [{ tool_call_id: "1", function_name: "bash", arguments: { command: "ls" } }] };
  const atif = { schema_version: "ATIF-v1.7", agent: { name: "a" }, steps: [step, { ...step, ...call }] };
  writeFiles(dir, { "next.json": JSON.stringify(atif) });
  const seen = new Set();
  const property = fc.property(
    json(() => ({ ...atif, continued_trajectory_ref: "next.json" })),
    (content) => {
      writeFiles(dir, { "t.json": content });
      try {
        const { trajectory, seconds } = readTrace({ path: join(dir, "t.json"), file: "t.json", found: false }, []);
        trialSchema.parse({ ...attempt, ...reportOf(trajectory, { seconds }) });
        seen.add("read");
      } catch (error) {
        if (!(error instanceof InputError && error.place)) throw error;
        seen.add("refused");
      }
    },
  );
  fc.assert(property, RUNS);
  expect(seen).toEqual(new Set(["read", "refused"]));
});
