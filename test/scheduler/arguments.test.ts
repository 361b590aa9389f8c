import { expect, test } from "vitest";
import { InputError, gate } from "../../src/index.ts";
import { run, tasksOf } from "../support/gate.ts";

test.each([
  [{ tasks: [] }, "tasks: expected at least one task"],
  [{ tasks: [{ id: "a" }, { id: "a" }] }, 'the id "a" is used twice'],
  [
    { tasks: [{ id: "a", stored: { passed: 11, trials: 10 } }] },
    "tasks[0].stored: expected no more passes than trials",
  ],
  [{ tasks: [{ id: "a", stored: { passed: 0.9, trials: 10 } }] }, "tasks[0].stored.passed"],
  [{ runTrial: undefined }, "runTrial: expected a function"],
  [{ policy: { alhpa: 0.1 } }, "alhpa"],
  [{ policy: { alpha: 5 } }, "policy.alpha"],
  [{ policy: { floors: [{ tag: "apl", passRate: 0.9 }] } }, '"tag apl ≥ 90%" covers no task'],
  [{ policy: { maxIncrease: { costUsd: 25 } } }, "percent sign"],
  [{ concurrency: 0 }, "concurrency"],
  [{ concurency: 2 }, "concurency"],
  [{ log: [{ task: "t0" }] }, "log[0]: expected an attempt"],
])("gate() refuses %j before any trial", async (wrong, message) => {
  const runTrial = () => expect.unreachable();
  const refused = gate({ tasks: tasksOf(2), runTrial, ...wrong } as never);
  await expect(refused).rejects.toThrow(InputError);
  await expect(refused).rejects.toThrow(message);
});

test.each([undefined, true, { outcome: "passed" }])("a trial that gives %j stops the run", async (result) => {
  await expect(gate({ tasks: tasksOf(2), runTrial: () => result as never })).rejects.toThrow(
    'outcome is "pass", "fail" or "error"',
  );
});

test("a result's own fields reach the log, but cannot overwrite its key", async () => {
  const { log } = await run(
    [{ id: "__proto__", stored: { passed: 10, trials: 10 } }],
    () => ({ outcome: "pass", note: "kept", index: 99 }) as never,
  );
  expect(log[0]).toMatchObject({ task: "__proto__", note: "kept", index: 0 });
});

test("a suite's gate block is taken as it is", async () => {
  const policy = { treatment: "with-skill", control: "plain", maxIncrease: { tokens: "2500%" } };
  const runWith = (tokens?: number) => run(tasksOf(10), () => ({ outcome: "pass", tokens }), { policy });
  expect([(await runWith(100)).verdict, (await runWith()).verdict]).toEqual(["pass", "inconclusive"]);
});
