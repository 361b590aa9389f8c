import fc from "fast-check";
import { expect, test } from "vitest";
import { shareOf } from "../../src/decide/plans/shard.ts";
import { policySchema } from "../../src/decide/policy.ts";
import { seededRandom, shuffled } from "../../src/decide/stats/random.ts";
import type { Attempt } from "../../src/index.ts";
import { runGate } from "../../src/scheduler/run-gate.ts";
import { breaks, luck, onClock, resultOf, run, tasksOf } from "../support/gate.ts";

const rate = fc.constantFrom(0, 0.3, 0.7, 0.95, 1, 1);
const taskShape = fc.record({
  passed: fc.option(fc.constantFrom(0, 2, 4, 7, 9, 10, 10), { freq: 8 }),
  critical: fc.constantFrom(false, false, false, true),
  baseline: rate,
  candidate: rate,
  errs: fc.constantFrom(0, 0, 0, 0.3),
});
const policies = [
  {},
  { floors: [{ passRate: 0.6 }], maxIncrease: { costUsd: 0.2 } },
  { drop: 0.6 },
  { drop: 0.95 },
  { budget: { trials: 100_000 } },
  { confirm: false },
];

/** Any suite and change, with an agent that gives the same result whenever the same attempt is run. */
const gates = (errors: boolean) =>
  fc
    .record({
      shapes: fc.array(taskShape, { minLength: 1, maxLength: 8 }),
      policy: fc.constantFrom(...policies),
      seed: fc.nat(),
    })
    .map(({ shapes, policy, seed }) => ({
      tasks: shapes.map(({ passed, critical }, n) => ({
        id: String(n),
        critical,
        stored: passed === null ? undefined : { passed, trials: 10, costUsd: 1, seconds: n + 1 },
      })),
      agent: (request) => {
        const shape = shapes[Number(request.task)]!;
        if (errors && luck(request, request.attempt) < shape.errs) return "error" as const;
        const outcome = luck(request) < shape[request.arm] ? ("pass" as const) : ("fail" as const);
        return {
          outcome,
          breach: shape.critical && luck(request, "breach") < 0.05,
          costUsd: 1 + luck(request, "cost"),
        };
      },
      options: { policy: { drop: undefined, ...policy }, seed },
    }));

const keyOf = ({ task, arm, index }: Attempt) => `${task} ${arm} ${index}`;
const sorted = (log: Attempt[]) => log.map((attempt) => JSON.stringify(attempt)).sort();

test("neither the trials nor the decision depend on concurrency or on which trials end first", async () => {
  const property = fc.asyncProperty(
    gates(true),
    fc.integer({ min: 2, max: 40 }),
    async ({ tasks, agent, options }, concurrency) => {
      const serial = await run(tasks, agent, { ...options, concurrency: 1 });
      // Failures that end far sooner than passes are what would mislead a rule that read trials as they end.
      const secondsOf = (request) => luck(request, "time") * (resultOf(agent, request).outcome === "pass" ? 10 : 1);
      const raced = await onClock(tasks, agent, secondsOf, { ...options, concurrency });
      expect(raced.decision).toEqual(serial.decision);
      expect(sorted(raced.log)).toEqual(sorted(serial.log));
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 40 });
});

test("cut anywhere, a run repeats only halves of split pairs and reaches the same decision", async () => {
  const property = fc.asyncProperty(gates(false), fc.nat(), async ({ tasks, agent, options }, cut) => {
    const whole = await onClock(tasks, agent, (request) => luck(request, "time"), { ...options, concurrency: 5 });
    const kept = whole.log.slice(0, cut % (whole.log.length + 1));
    const resumed = await run(tasks, agent, { ...options, log: shuffled(kept, seededRandom(cut)) });
    expect(resumed.decision).toEqual(whole.decision);
    const split = kept.filter(
      (half) => half.phase === "confirm" && kept.filter(({ seed }) => seed === half.seed).length === 1,
    );
    const finished = new Set(kept.map(keyOf));
    expect(
      resumed.log
        .map(keyOf)
        .filter((key) => finished.has(key))
        .sort(),
    ).toEqual(split.map(keyOf).sort());
  });
  await fc.assert(property, { seed: 2, numRuns: 80 });
});

test("a finished log runs nothing, so running again cannot change the verdict", async () => {
  const first = await run(tasksOf(10), breaks("t0"));
  expect(await run(tasksOf(10), () => true, { log: first.log })).toMatchObject({ decision: first.decision, log: [] });
});

test("a resumed run tries its errors again, even where pairs have taken the places that its screen now needs", async () => {
  const down = await run(tasksOf(4), () => "error");
  const resumed = await run(tasksOf(4), breaks("t0"), { log: down.log });
  expect([down.verdict, resumed.kinds]).toEqual(["inconclusive", ["task"]]);
  expect(resumed.log[0]).toMatchObject({ index: 0, attempt: 3 });
});

test("four shards and a merge run the same trials as one job, and reach the same decision", async () => {
  const property = fc.asyncProperty(gates(false), async ({ tasks, agent, options }) => {
    const log: Attempt[] = [];
    for (const index of [1, 2, 3, 4]) {
      const { verdict } = await runGate({
        tasks,
        seed: options.seed,
        policy: policySchema.parse(options.policy),
        shard: { index, count: 4 },
        runTrial: (request) => resultOf(agent, request),
        onTrial: (attempt) => log.push(attempt),
      });
      expect(verdict).toBe("inconclusive");
    }
    const [merged, one] = [await run(tasks, agent, { ...options, log }), await run(tasks, agent, options)];
    expect(new Set(log.map(({ task }) => task)).size).toBe(tasks.length);
    expect(merged.decision).toEqual(one.decision);
    expect(sorted([...log, ...merged.log])).toEqual(sorted(one.log));
  });
  await fc.assert(property, { seed: 3, numRuns: 40 });
});

test("shards are balanced by stored time", () => {
  const tasks = [10, 20, 60, 10, 20].map((seconds, n) => ({ id: `t${n}`, stored: { passed: 9, trials: 10, seconds } }));
  const shares = [1, 2].map((index) => shareOf(tasks, { index, count: 2 }).map(({ id }) => id));
  expect(shares).toEqual([["t2"], ["t0", "t1", "t3", "t4"]]);
});

test("shards together stay within the one budget", async () => {
  let started = 0;
  const runTrial = () => (started++, { outcome: "pass" as const });
  for (const index of [1, 2, 3]) {
    await runGate({
      tasks: tasksOf(30),
      policy: policySchema.parse({ budget: { trials: 10 } }),
      shard: { index, count: 3 },
      runTrial,
    });
  }
  expect(started).toBe(9);
});
