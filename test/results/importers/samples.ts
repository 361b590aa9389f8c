import { readFileSync } from "node:fs";
import { join } from "node:path";
import { readTrials } from "../../../src/results/importers/index.ts";
import { type Files, folder } from "../../support/folders.ts";

export const PROMPTFOO = join(import.meta.dirname, "fixtures/promptfoo/output.json");
export const promptfooOutput = () => JSON.parse(readFileSync(PROMPTFOO, "utf8"));

export const inspectSample = (id: number | string, value: unknown, more = {}) => ({
  id,
  epoch: 1,
  input: `Question ${id}`,
  target: "yes",
  scores: { match: { value } },
  ...more,
});

export const inspectLog = (samples?: object[], more = {}) => ({
  version: 2,
  status: "success",
  eval: { task: "quiz", task_id: "run-1", model: "mock/model", config: {}, dataset: { sample_ids: [1, 2, 3] } },
  samples,
  ...more,
});

export const harborTrial = (reward: number | null, exception?: string, more = {}) => ({
  task_name: "fix-git",
  task_checksum: "abc",
  agent_info: { name: "scripted", version: "1", model_info: null },
  agent_result: { n_input_tokens: 1000, n_cache_tokens: 800, n_output_tokens: 50, cost_usd: null },
  agent_execution: { started_at: "2026-01-01T10:00:00Z", finished_at: "2026-01-01T10:00:30Z" },
  verifier_result: reward === null ? null : { rewards: { reward } },
  exception_info: exception ? { exception_type: exception, exception_message: "" } : null,
  ...more,
});

/** Reads the first of these files. What is not text or bytes is written as JSON. */
export function read(files: Record<string, unknown>, options = {}, name = Object.keys(files)[0]) {
  const written: Files = {};
  for (const [path, content] of Object.entries(files)) {
    written[path] = typeof content === "string" || content instanceof Uint8Array ? content : JSON.stringify(content);
  }
  return readTrials(join(folder(written), name), { shownAs: name, ...options });
}

/** Each arm's passes, fails and errors. */
export function tally({ trials }) {
  const arms = {};
  for (const { arm, outcome } of trials) (arms[arm] ??= [0, 0, 0])[["pass", "fail", "error"].indexOf(outcome)]++;
  return arms;
}

export const evalEntries = (samples: { id: unknown; epoch: number }[]) => [
  { name: "header.json", data: inspectLog() },
  ...samples.map((data) => ({ name: `samples/${String(data.id)}_epoch_${data.epoch}.json`, data })),
];
