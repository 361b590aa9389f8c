import { expect, test } from "vitest";
import { InputError } from "../../src/index.ts";
import { atRates, breaks, howMany, onClock, run, tasksOf } from "../support/gate.ts";

test("running out of trials is inconclusive, says what is still open, and is logged", async () => {
  const stops: unknown[] = [];
  const options = { policy: { budget: { trials: 4 } }, concurrency: 16, onStop: (stop) => stops.push(stop) };
  const { verdict, reasons, statuses, log } = await run(tasksOf(6), () => true, options);
  expect([verdict, log.length, stops]).toEqual(["inconclusive", 4, [{ stop: "trials" }]]);
  expect(reasons[0]?.text).toBe("The budget of 4 trials ran out. Not decided: the first trials of `t4` and `t5`.");
  expect(statuses).toMatchObject({ t3: "ok", t4: "undecided" });
});

test("a budget that is met exactly has not run out", async () => {
  const policy = { budget: { trials: 10, costUsd: 1 } };
  expect((await run(tasksOf(10), () => ({ outcome: "pass", costUsd: 0.1 }), { policy })).verdict).toBe("pass");
});

test("trials in flight count against dollars, as do judges and retries", async () => {
  const agent = ({ attempt }) => ({
    outcome: attempt === 0 ? ("error" as const) : ("pass" as const),
    costUsd: 0.75,
    judgeCostUsd: 0.25,
  });
  const { verdict, log } = await run(tasksOf(30), agent, { policy: { budget: { costUsd: 10.5 } }, concurrency: 30 });
  expect([verdict, log.length]).toEqual(["inconclusive", 10]);
});

test("no budget is overspent or splits a pair, and none that ends early is a pass", async () => {
  for (let trials = 1; trials < 30; trials++) {
    const { verdict, log } = await run(tasksOf(6), breaks("t0"), { policy: { budget: { trials } } });
    const halves = (arm: string) => log.filter((trial) => trial.phase === "confirm" && trial.arm === arm).length;
    expect(log.length).toBeLessThanOrEqual(trials);
    expect(halves("baseline")).toBe(halves("candidate"));
    expect(verdict).not.toBe("pass");
  }
});

test("the strongest suspect is paid for first, and its proof stands beside what is still open", async () => {
  const tasks = tasksOf(12).map((task, n) => (n < 2 ? { ...task, stored: { passed: 7, trials: 10 } } : task));
  const agent = breaks("t0", "t1", "t11");
  const policy = { budget: { trials: 36 } };
  const { statuses, kinds } = await onClock(tasks, agent, () => 1, { policy, concurrency: 16 });
  expect(statuses).toMatchObject({ t0: "undecided", t1: "undecided", t11: "regressed" });
  expect(kinds).toEqual(["task", "budget"]);
});

test("with a budget and a stored baseline that is far too good, false blocks stay under alpha", async () => {
  const policy = { budget: { trials: 80 } };
  const blocked = async (seed) => (await run(tasksOf(6), atRates(0.5, 0.5), { seed, policy })).verdict === "regression";
  expect(await howMany(200, blocked)).toBeLessThanOrEqual(10);
});

test("trials that only show an improvement never make a run inconclusive", async () => {
  const tasks = [{ id: "weak", stored: { passed: 0, trials: 10 } }, ...tasksOf(10)];
  expect((await run(tasks, () => true, { policy: { budget: { trials: 11 } } })).verdict).toBe("pass");
});

test.each([undefined, null, Number.NaN, -1])(
  "a dollar budget is refused after one trial whose cost is %s",
  async (costUsd) => {
    let started = 0;
    const agent = () => (started++, { outcome: "pass" as const, costUsd });
    const refused = run(tasksOf(20), agent, { policy: { budget: { costUsd: 5 } }, concurrency: 8 });
    await expect(refused).rejects.toThrow(InputError);
    await expect(refused).rejects.toThrow("the cost of a trial is unknown");
    expect(started).toBe(1);
  },
);

test("a candidate that crashes without a cost is charged the stored one, and still blocked", async () => {
  const agent = ({ arm }) => arm === "baseline" && { outcome: "pass" as const, costUsd: 1 };
  const tasks = tasksOf(3, 10, { costUsd: 1 });
  expect((await run(tasks, agent, { policy: { budget: { costUsd: 100 } } })).verdict).toBe("regression");
  expect((await run(tasks, agent, { policy: { budget: { costUsd: 5 } } })).log).toHaveLength(5);
});

test("when time runs out, trials in flight are cut and not logged", async () => {
  const runTrial = ({ signal }) =>
    new Promise<{ outcome: "fail" }>((resolve) => signal.addEventListener("abort", () => resolve({ outcome: "fail" })));
  const { verdict, reasons, log } = await run(tasksOf(2), () => true, {
    runTrial,
    policy: { budget: { time: "20ms" } },
  });
  expect([verdict, log]).toEqual(["inconclusive", []]);
  expect(reasons[0]?.text).toContain("The budget of 20 milliseconds ran out");
});

test("a resumed run counts what was spent, and goes on once the budget is raised", async () => {
  const policy = { budget: { trials: 5 } };
  const log = [...(await run(tasksOf(10), () => true, { policy })).log, { stop: "trials" as const }];
  expect(await run(tasksOf(10), () => true, { policy, log })).toMatchObject({ verdict: "inconclusive", log: [] });
  expect(await run(tasksOf(10), () => true, { log })).toMatchObject({ verdict: "pass", log: { length: 5 } });
});
