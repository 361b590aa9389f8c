import { readFileSync } from "node:fs";
import { join } from "node:path";
import { crc32, deflateRawSync, zstdCompressSync } from "node:zlib";
import { readTrials } from "../../src/importers/index.ts";
import { type Files, folder } from "../support/folders.ts";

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

export const PACKERS = { 0: (bytes) => bytes, 8: deflateRawSync, 93: zstdCompressSync };

/** A zip file. An entry may come ready packed, and may lie about its size. */
export function zip(entries: { name: string; data?: unknown; packed?: Buffer; size?: number }[], method: 0 | 8 | 93) {
  const [bodies, directory]: Buffer[][] = [[], []];
  let offset = 0;
  for (const { name, data = "", packed: given, size } of entries) {
    const bytes = Buffer.from(typeof data === "string" ? data : JSON.stringify(data));
    const packed = given ?? PACKERS[method](bytes);
    const common = fields(
      [2, 20],
      [2, 0],
      [2, method],
      [4, 0],
      [4, crc32(bytes)],
      [4, packed.length],
      [4, size ?? bytes.length],
      [2, name.length],
      [2, 0],
    );
    const body = Buffer.concat([fields([4, 0x04034b50]), common, Buffer.from(name), packed]);
    directory.push(
      Buffer.concat([
        fields([4, 0x02014b50], [2, 20]),
        common,
        Buffer.alloc(10),
        fields([4, offset]),
        Buffer.from(name),
      ]),
    );
    bodies.push(body);
    offset += body.length;
  }
  const listing = Buffer.concat(directory);
  const end = fields(
    [4, 0x06054b50],
    [4, 0],
    [2, entries.length],
    [2, entries.length],
    [4, listing.length],
    [4, offset],
    [2, 0],
  );
  return Buffer.concat([...bodies, listing, end]);
}

function fields(...values: [width: number, value: number][]) {
  return Buffer.concat(
    values.map(([width, value]) => {
      const field = Buffer.alloc(width);
      field.writeUIntLE(value, 0, width);
      return field;
    }),
  );
}

export const evalEntries = (samples: { id: unknown; epoch: number }[]) => [
  { name: "header.json", data: inspectLog() },
  ...samples.map((data) => ({ name: `samples/${String(data.id)}_epoch_${data.epoch}.json`, data })),
];
