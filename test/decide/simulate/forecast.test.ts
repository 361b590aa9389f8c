import { expect, test } from "vitest";
import { policySchema } from "../../../src/decide/policy.ts";
import { catchRate } from "../../../src/decide/simulate/catch-rate.ts";
import { forecast } from "../../../src/decide/simulate/forecast.ts";
import { sum } from "../../../src/decide/stats/sums.ts";
import { luck, run, tasksOf } from "../../support/gate.ts";

const policy = policySchema.parse({});

test("forecasts are within 5 points and 20% of cost of what the gate then does", async () => {
  const rates = [1, 1, 0.98, 0.96, 0.96, 0.94, 0.9, 0.84, 0.76, 0.3];
  const tasks = rates.map((rate, n) => ({
    id: String(n),
    stored: { passed: Math.round(50 * rate), trials: 50, costUsd: n + 1 },
  }));
  const foreseen = forecast({ tasks, policy: { ...policy, drop: 0.95 }, concurrency: 4 });
  const changes = { harmless: [1, 1], broken: [0.05, 1], halved: [0.5, 1], broad: [0.75, 0.75] } as const;
  const RUNS = 360;
  for (const [name, [victim, others]] of Object.entries(changes)) {
    let [blocked, costUsd] = [0, 0];
    for (let seed = 0; seed < RUNS; seed++) {
      const left = ({ task, arm }) => (arm === "baseline" ? 1 : Number(task) === seed % 9 ? victim : others);
      const agent = (request) => luck(request) < rates[Number(request.task)]! * left(request);
      const { verdict, log } = await run(tasks, agent, { seed, concurrency: Infinity });
      blocked += Number(verdict === "regression") / RUNS;
      costUsd += sum(log.map((trial) => Number(trial.task) + 1)) / RUNS;
    }
    expect(Math.abs(foreseen[name].blocked - blocked), name).toBeLessThan(0.05);
    expect(Math.abs(foreseen[name].expected.costUsd / costUsd - 1), name).toBeLessThan(0.2);
  }
});

test("the catch rate is for guarded tasks, and falls with too few trials to compare", () => {
  expect(catchRate(tasksOf(12), policy)).toBeGreaterThan(0.92);
  expect(catchRate(tasksOf(12), policy, "typical")).toBeGreaterThan(0.85);
  expect(catchRate(tasksOf(12), { ...policy, drop: 0.95 }, "typical")).toBeLessThan(0.7);
  expect(catchRate(tasksOf(12, 3), policy)).toBeUndefined();
  expect(catchRate(tasksOf(12), { ...policy, confirm: false, trials: 1 })).toBeLessThan(0.2);
});
