import { readdirSync, truncateSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { screenTask } from "../../src/commands/replay/screen.ts";
import { RecordingCache, recordingsFolder } from "../../src/gateway/replay/cache.ts";
import { LARGEST_FOLDER, LARGEST_RECORDING } from "../../src/gateway/replay/limits.ts";
import { type Recording, RecordingDraft } from "../../src/gateway/replay/recording.ts";
import { folder } from "../support/folders.ts";

const DAY_MS = 86_400_000;
const EMPTY = { recordings: [], varying: [] };
const taskOf = (id: string, more = {}) => ({ id, fingerprint: "f", rubric: [], ...more });
const filesIn = (dir: string) =>
  readdirSync(dir, { recursive: true, encoding: "utf8" })
    .filter((name) => name.endsWith(".br"))
    .map((name) => join(dir, name));

test("the cache drops files that are over 30 days old, and the oldest ones past its size limit", async () => {
  const [big, old, fresh] = ["big", "old", "fresh"].map((id) => taskOf(id));
  for (const [task, days, size] of [
    [old, 31, 100],
    [big, 2, LARGEST_FOLDER],
  ] as const) {
    const cache = new RecordingCache(folder(), "suite", "current");
    await cache.write("base", task, EMPTY);
    const [file] = filesIn(cache.dir);
    const time = new Date(Date.now() - days * DAY_MS);
    truncateSync(file, size);
    utimesSync(file, time, time);
    await cache.write("base", fresh, EMPTY);
    cache.prune("base", [task, fresh]);
    expect([cache.has("base", task), cache.has("base", fresh)]).toEqual([false, true]);
  }
});

test("a task that becomes a holdout leaves nothing in the folder that is shared", async () => {
  const cache = new RecordingCache(folder(), "suite", "current");
  const holdout = taskOf("a", { holdout: true });
  for (const task of [taskOf("a"), holdout]) await cache.write("base", task, EMPTY);
  cache.prune("base", [holdout]);
  expect([filesIn(recordingsFolder(cache.dir, "base")), cache.has("base", holdout)]).toEqual([[], true]);
});

test("a recording stops growing at its size limit", () => {
  const draft = new RecordingDraft((text) => text);
  const exchange = { user: "", optional: false, reply: null, from: 0, to: 0 };
  for (const part of ["a".repeat(LARGEST_RECORDING), "b"]) draft.add([part], exchange);
  expect([draft.tooLarge, draft.exchanges.length]).toEqual([true, 1]);
});

test.for<[string, Partial<Recording>]>([
  ["old", { clock: { from: Date.now() - 31 * DAY_MS, to: 0, offset: 0 } }],
  ["too-large", { tooLarge: true }],
  ["too-few", { outcome: "fail" }],
])("a gate runs a task live, with no replay, where its recordings are %s", async ([result, more]) => {
  const cache = new RecordingCache(folder(), "suite", "current");
  const recording: Recording = {
    id: "r",
    arm: "a",
    index: 0,
    seed: 0,
    clock: { from: Date.now(), to: 0, offset: 0 },
    commits: [],
    outcome: "pass",
    checks: [],
    costUsd: 0,
    figures: {},
    parts: [],
    exchanges: [],
    ...more,
  };
  await cache.write("base", taskOf("a"), { recordings: [recording], varying: [] });
  expect(await screenTask({ cache } as never, { baseline: {} } as never, taskOf("a") as never)).toEqual({
    result,
    replays: 0,
  });
});
