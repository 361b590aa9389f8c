import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { InputError } from "../../src/lib/input/errors.ts";
import { buildHistory } from "../../src/report/history/build.ts";
import { allRunPaths, readRuns } from "../../src/store/folder.ts";
import { folderName } from "../../src/store/layout.ts";
import { readStored } from "../../src/store/read.ts";
import { ROOT } from "../support/cli.ts";
import { folder, writeFiles } from "../support/folders.ts";
import { T0, recorded, storeOf, tasksAt } from "../support/store.ts";

test("a store that does not exist is empty", () => {
  const stored = readStored({ dir: join(folder(), "none"), suite: "sdk", branch: "main" });
  expect([stored.of("current", T0), stored.alerts, stored.warnings, stored.latest]).toEqual([undefined, [], [], null]);
});

test("the store that release 0.1.0 wrote still opens, with its baseline, control and break", () => {
  const stored = readStored({ dir: join(ROOT, "test/fixtures/store-0.1.0"), suite: "sdk" });
  const [a, b] = stored.tasks("current");
  expect(stored.of("current", a!)).toMatchObject({ passed: 0, trials: 5 });
  expect(stored.of("current", b!)).toMatchObject({ passed: 7, trials: 7, costUsd: 0.02, tokens: 1300 });
  expect(stored.of("plain", b!)).toMatchObject({ passed: 0, trials: 7 });
  expect(stored.alerts).toEqual([expect.stringContaining("`a` has been broken on main")]);
  expect(stored.warnings).toEqual([]);
});

test("any text gives a short, plain folder name of its own", () => {
  const text = fc.oneof(
    fc.string({ unit: "binary" }),
    fc.string({ maxLength: 300 }),
    fc.constantFrom("..", "CON", ".git"),
  );
  fc.assert(
    fc.property(text, text, (one, other) => {
      expect(folderName(one)).toMatch(/^[a-z0-9][a-z0-9-]{11,52}$/);
      expect(folderName(one) === folderName(other)).toBe(one === other);
    }),
    { seed: 1 },
  );
});

test("names that look like paths or JavaScript's own keys come back as they went in", () => {
  const names = { suite: "../../套件\n", branch: "a/../b\\:*" };
  const task = { id: "__proto__", fingerprint: "constructor" };
  const dir = storeOf(recorded([{ ...task, rate: 1 }], 1, names).runs);
  const stored = readStored({ dir, ...names });
  expect([stored.of("current", task)?.trials, stored.latest?.branch]).toEqual([5, names.branch]);
});

test("damaged runs are left out and named, and files that are not runs are skipped", () => {
  const dir = storeOf(recorded(tasksAt(1), 4).runs);
  const [, torn, good, copied] = allRunPaths(dir) as [string, string, string, string];
  writeFiles(dir, {
    [torn]: readFileSync(join(dir, torn)).subarray(0, 99),
    "runs/.DS_Store": "",
    [`${good}.1.part`]: "{",
  });
  cpSync(join(dir, good), join(dir, copied));
  const stored = readStored({ dir, suite: "sdk" });
  expect(stored.of("current", T0)?.trials).toBe(6);
  expect(stored.warnings).toEqual([expect.stringMatching(/2 damaged runs were left out/)]);
  expect(stored.warnings[0]).toContain(torn);
});

test("a run saved again by an editor, or with keys from a later release, reads the same", () => {
  const { runs } = recorded(tasksAt(1));
  const dir = storeOf(runs);
  const text = JSON.stringify({ ...runs[0], addedLater: true }, null, 2).replaceAll("\n", "\r\n");
  writeFiles(dir, { [allRunPaths(dir)[0]!]: `\uFEFF${text}` });
  expect(readRuns({ dir, suite: "sdk" })).toEqual({ runs, warnings: [] });
});

test("a newer format is refused, in the marker or in one run, and so is a damaged marker", () => {
  const refusal = (file: (dir: string) => string, text: string) => {
    const dir = storeOf(recorded(tasksAt(1)).runs);
    writeFiles(dir, { [file(dir)]: text });
    return () => readStored({ dir, suite: "sdk" });
  };
  expect(refusal(() => "benchgate-store.json", '{"format":2}')).toThrow(/format 2.*Upgrade benchgate/);
  expect(refusal((dir) => allRunPaths(dir)[0]!, '{"format":3}')).toThrow(/format 3.*Upgrade benchgate/);
  expect(refusal(() => "benchgate-store.json", "<<<<<<< HEAD")).toThrow(
    /damaged: this file should contain {"format":1}/,
  );
});

test("the baseline opens only the newest runs, so damage further back does not reach it", () => {
  const dir = storeOf(recorded(tasksAt(1), 40, { hoursApart: 100 }).runs);
  for (const path of allRunPaths(dir).slice(0, -16)) writeFiles(dir, { [path]: '{"format":9}' });
  expect(readStored({ dir, suite: "sdk" }).of("current", T0)?.trials).toBe(10);
});

test("whatever a run's file is changed to, reading gives sound counts or a clear error", () => {
  const branch = recorded([{ ...T0, rate: 1, controlRate: 0 }, ...tasksAt(1, 1, 1).slice(1)], 2);
  branch.record(tasksAt(0, 1, 1));
  const dir = storeOf(branch.runs);
  const file = join(dir, allRunPaths(dir).at(-1)!);
  const text = readFileSync(file, "utf8");
  const values = [...text.matchAll(/(?<=:)("[^"]*"|[\w.]+|\[\])/g)];
  const odd = fc.oneof(fc.json({ maxDepth: 1 }), fc.constantFrom("-1", "1e999", "0", "9007199254740993", "null", '""'));
  const swapped = fc
    .tuple(fc.constantFrom(...values), odd)
    .map(([{ index, 0: old }, value]) => text.slice(0, index) + value + text.slice(index + old.length));
  const cut = fc
    .tuple(fc.nat(text.length), fc.nat(40))
    .map(([at, length]) => text.slice(0, at) + text.slice(at + length));
  fc.assert(
    fc.property(fc.oneof(swapped, swapped, cut, fc.uint8Array()), (content) => {
      writeFileSync(file, content);
      try {
        const { passed, trials } = readStored({ dir, suite: "sdk" }).of("current", T0) ?? { passed: 0, trials: 1 };
        expect(Number.isInteger(passed) && passed >= 0 && passed <= trials && trials > 0).toBe(true);
        expect(buildHistory("sdk", "main", readRuns({ dir, suite: "sdk" })).runs.length).toBeGreaterThan(1);
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
      }
    }),
    { seed: 1, numRuns: 500 },
  );
});
