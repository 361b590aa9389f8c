import { expect, test } from "vitest";
import { plannerFor } from "../../src/decide/plans/gate.ts";
import { policySchema } from "../../src/decide/policy.ts";
import { runInRounds } from "../../src/decide/simulate/simulator.ts";
import { type Random, seededRandom } from "../../src/decide/stats/random.ts";
import { tasksOf } from "../support/gate.ts";

const RUNS = 100;
const ALPHA = 0.05;

const outcome = (passed: boolean) => (passed ? ("pass" as const) : ("fail" as const));
const scored = (random: Random, rate: number) => {
  const score = [1, 2, 3, 4, 5].filter(() => random() < rate).length / 5;
  return { outcome: outcome(score === 1), score };
};

// Each stored baseline is far too good, so the screen hands the named test a suspect in most runs. `worse` is the real thing.
const CASES = {
  "one task's pass rate": {
    tasks: tasksOf(2),
    trial: (random: Random, worse: boolean) => ({ outcome: outcome(random() < (worse ? 0.1 : 0.6)) }),
    finds: { kind: "task" },
  },
  "the suite's pass rate": {
    tasks: tasksOf(10),
    trial: (random: Random, worse: boolean) => ({ outcome: outcome(random() < (worse ? 0.5 : 0.8)) }),
    finds: { kind: "suite" },
  },
  "one task's score": {
    tasks: tasksOf(2, 4, { score: 0.9 }),
    trial: (random: Random, worse: boolean) => scored(random, worse ? 0.15 : 0.55),
    finds: { kind: "task", ofScore: true },
  },
  "the suite's score": {
    tasks: tasksOf(12, 0, { score: 0.8 }),
    trial: (random: Random, worse: boolean) => ({ ...scored(random, worse ? 0.58 : 0.69), outcome: outcome(false) }),
    finds: { kind: "suite", subject: "score" },
  },
  "a critical check's failure rate": {
    tasks: tasksOf(3, 9, { breached: ["safe"] }).map((task) => ({ ...task, critical: true })),
    trial: (random: Random, worse: boolean) =>
      random() < (worse ? 0.7 : 0.25) ? { outcome: outcome(false), breached: ["safe"] } : { outcome: outcome(true) },
    finds: { kind: "critical" },
  },
  "the total cost, with rare expensive trials": {
    tasks: tasksOf(6, 10, { costUsd: 0.5 }),
    policy: { maxIncrease: { costUsd: 0 } },
    trial: (random: Random, worse: boolean) => ({
      outcome: outcome(true),
      costUsd: (0.5 + random()) * (random() < (worse ? 0.4 : 0.05) ? 100 : 1),
    }),
    finds: { kind: "efficiency", subject: "costUsd" },
  },
  "the 95th percentile of time": {
    tasks: tasksOf(6, 10, { seconds: 1 }),
    policy: { maxIncrease: { p95Seconds: 0 } },
    trial: (random: Random, worse: boolean) => ({
      outcome: outcome(true),
      seconds: (1 + random()) * (random() < (worse ? 0.4 : 0.05) ? 10 : 1),
    }),
    finds: { kind: "efficiency", subject: "p95Seconds" },
  },
};

test.for(Object.entries(CASES))(
  "by default, the test of %s blocks equal arms less often than alpha, and blocks a worse candidate",
  ([, { tasks, trial, finds, ...rest }]) => {
    const planner = plannerFor(tasks, policySchema.parse("policy" in rest ? rest.policy : {}));
    const random = seededRandom(1);
    const play = (runs: number, isWorse: boolean) =>
      Array.from(
        { length: runs },
        () => runInRounds(planner, (_, arm) => trial(random, isWorse && arm === "candidate")).end,
      );

    const equal = play(RUNS, false);
    expect(equal.filter(({ verdict }) => verdict === "regression").length).toBeLessThanOrEqual(ALPHA * RUNS);
    const paired = equal.filter((end) => end.tasks.some(({ baseline }) => baseline.trials > 0));
    expect(paired.length).toBeGreaterThan(RUNS / 2);
    expect(play(5, true).flatMap(({ reasons }) => reasons)).toContainEqual(
      expect.objectContaining({ ...finds, verdict: "regression" }),
    );
  },
);
