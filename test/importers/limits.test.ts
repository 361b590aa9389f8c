import { truncateSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { benchgate } from "../support/cli.ts";
import { folder } from "../support/folders.ts";
import { PACKERS, evalEntries, zip } from "./samples.ts";

const MB = 1024 * 1024;

async function refusal(name: string, content: string | Buffer, size?: number) {
  const dir = folder({ [name]: content });
  if (size) truncateSync(join(dir, name), size);
  const { exitCode, stderr } = await benchgate(dir, ["compare", name, name], {
    NODE_OPTIONS: "--max-old-space-size=256",
  });
  expect(exitCode).toBe(3);
  return stderr;
}

const bomb = (method: 8 | 93, entries: number, size: number) => {
  const packed = PACKERS[method](Buffer.alloc(32 * MB, " "));
  const samples = Array.from({ length: entries }, (_, id) => ({ name: `samples/${id}.json`, packed, size }));
  return zip([...evalEntries([]), ...samples], method);
};

test.for<[string, () => Buffer, RegExp]>([
  ["with one huge entry", () => bomb(8, 1, 2000 * MB), /128 MB for one entry/],
  ["with many large entries", () => bomb(93, 200, 32 * MB), /500 times its size/],
  ["that lies about its deflated size", () => bomb(8, 1, 100), /damaged/],
  ["that lies about its zstd size", () => bomb(93, 1, 100), /damaged/],
])("a zip bomb %s is refused", async ([, make, message]) => {
  expect(await refusal("log.eval", make())).toMatch(message);
});

test.for([
  ["t.csv", "64 MB"],
  ["t.json", "128 MB"],
])("a %s of 2 GB is refused unread", async ([name, limit]) => {
  expect(await refusal(name, "", 2048 * MB)).toContain(`over the limit of ${limit}`);
});

test.for([
  ["t.json", () => "[".repeat(1e6), "200 levels of nesting"],
  ["t.json", () => `[${"{},".repeat(1e7)}{}]`, "5,000,000 values"],
  ["t.csv", () => `task,passed\n${"a,1\n".repeat(200_001)}`, "200,000 rows"],
  ["t.jsonl", () => '{"task":"a","passed":1}\n'.repeat(200_001), "200,000 rows"],
] as const)("a small file that would swell in memory is refused (%#)", async ([name, make, limit]) => {
  expect(await refusal(name, make())).toContain(limit);
});
