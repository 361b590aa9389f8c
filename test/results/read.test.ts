import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { publish } from "../../src/report/publish.ts";
import { readRun } from "../../src/results/read.ts";
import { ROOT, benchgate } from "../support/cli.ts";
import { damaged, mutatedJson, mutatedLines, readsOrRefuses } from "../support/damage.ts";
import { folder, writeFiles } from "../support/folders.ts";

const RUN = join(ROOT, "test/fixtures/release-0.1.0/out");

test.for(["run.json", "ending.json", "trials.jsonl"])(
  "a run whose %s is damaged gives a refusal that names the file, or can be drawn in every form",
  async (name) => {
    const [dir, out, bytes] = [folder(), folder(), readFileSync(join(RUN, name))];
    cpSync(RUN, dir, { recursive: true });
    const text = bytes.toString().trim();
    const values = name.endsWith(".jsonl")
      ? mutatedLines(() => text.split("\n").map((line) => JSON.parse(line)))
      : mutatedJson(() => JSON.parse(text));
    await readsOrRefuses(fc.oneof(values, values, damaged(bytes)), (content) => {
      writeFiles(dir, { [name]: content });
      publish(readRun(dir), out);
      expect(readFileSync(join(out, "summary.md"), "utf8")).not.toMatch(/NaN|undefined|\[object/);
    });
  },
);

test("a run from a newer release is refused, with what to do", async () => {
  const { exitCode, stderr } = await benchgate(folder({ "later/run.json": '{"format":2}' }), ["report", "later"]);
  expect([exitCode, stderr]).toEqual([3, expect.stringMatching(/run\.json .*format 2\. Upgrade/)]);
});
