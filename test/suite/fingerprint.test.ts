import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { hashFiles } from "../../src/git/snapshot.ts";
import { fingerprintOfCheck } from "../../src/grading/fingerprint.ts";
import { checkResultSchema } from "../../src/grading/result.ts";
import { checkSchema, nameOf } from "../../src/grading/schema.ts";
import { mapValues } from "../../src/lib/collections.ts";
import { pickFields, unlessDefault } from "../../src/lib/input/fields.ts";
import { runKeyOf, taskInfoOf } from "../../src/results/header.ts";
import { trialSchema } from "../../src/results/model.ts";
import { storedRunSchema } from "../../src/store/format.ts";
import { armOf } from "../../src/suite/arm.ts";
import { loadSuite, openRemotes } from "../../src/suite/load.ts";
import { folder } from "../support/folders.ts";

// values.json is what version 0.1.0 wrote to run.json and trials.jsonl for these suites. Never regenerate it.
const FIXTURE = join(import.meta.dirname, "../fixtures/fingerprints-0.1.0");
const released = JSON.parse(readFileSync(join(FIXTURE, "values.json"), "utf8"));
const dir = join(FIXTURE, "repo");
const snapshot = { dir, commit: null, files: hashFiles(dir), warnings: [] };
const load = (name: string) => loadSuite(snapshot, `evals/${name}.yaml`, openRemotes(dir, { cacheDir: folder() }));

describe("the values of version 0.1.0 still hold", () => {
  test.for([
    ["uses every key", "suite"],
    ["leaves every key at its default", "defaults"],
  ] as const)("for the library, tasks, arms and run keys of a suite that %s", async ([, name]) => {
    const suite = await load(name);
    const tasks = suite.tasks.map(taskInfoOf);
    // That version's default. A run under another rule has another key, since it would choose other trials.
    const policy = { ...suite.policy, drop: suite.policy.drop ?? 0.95 };

    expect({
      library: suite.library?.fingerprint ?? null,
      tasks: Object.fromEntries(tasks.map(({ id, fingerprint }) => [id, fingerprint])),
      treatments: mapValues(suite.treatments, (treatment) => {
        const arm = armOf("candidate", treatment, snapshot, suite.withheld);
        const arms = { baseline: arm, candidate: arm };
        return { arm: arm.fingerprint, runKey: runKeyOf({ kind: "gate", suite, arms, tasks, policy }) };
      }),
    }).toEqual(released.suites[name]);
  });

  test("for the name and the fingerprint of every kind of check", async () => {
    const { rubric } = (await load("suite")).tasks.find(({ id }) => id === "every-check")!;

    expect(rubric.map((check) => ({ name: nameOf(check), fingerprint: fingerprintOfCheck(check) }))).toEqual(
      released.checks,
    );
  });

  test("for a stored breach whose name was cut through an emoji", () => {
    const label = `${"a".repeat(158)}🙂 and more`;
    const stored = `${label.slice(0, 159)}…`;
    const name = nameOf(checkSchema.parse({ judge: label }));
    const trial = { task: "a", arm: "baseline", phase: "screen", index: 0, attempt: 0, outcome: "fail" };

    expect(name).toBe(`${"a".repeat(158)}…`);
    expect(storedRunSchema.shape.arm.shape.tasks.element.shape.breached.parse([stored])).toEqual([name]);
    expect(trialSchema.parse({ ...trial, breached: [stored] }).breached).toEqual([name]);
    expect(checkResultSchema.shape.name.parse(stored)).toBe(name);
  });
});

test("a new key counts only once it leaves its default", () => {
  const fields = pickFields<{ prompt: string; turns: string[]; note: string }>({
    prompt: true,
    turns: unlessDefault([]),
    note: false,
  });

  expect(fields({ prompt: "a", turns: [], note: "x" })).toStrictEqual({ prompt: "a" });
  expect(fields({ prompt: "a", turns: ["b"], note: "x" })).toStrictEqual({ prompt: "a", turns: ["b"] });
});
