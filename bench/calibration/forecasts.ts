import { isGuarded } from "../../src/decide/guarded.ts";
import { policySchema } from "../../src/decide/policy.ts";
import { forecaster } from "../../src/decide/simulate/forecast.ts";
import { CHANGES as FORESEEN } from "../../src/decide/simulate/simulator.ts";
import { seededRandom, shuffled } from "../../src/decide/stats/random.ts";
import { mean, quantile } from "../../src/decide/stats/sums.ts";
import { seedOf } from "../../src/lib/input/hash.ts";
import { checked, printHead, printRow } from "../figures.ts";
import { type Seen, type Settings, runGateOn } from "./measure.ts";
import { blocked, trialsPerTask } from "./readings.ts";
import { CHANGES, type World, applyChange, drawSuite } from "./worlds.ts";

const SIZE = 20;
const RUNS_A_SUITE = 50;
const EFFORT = 0.2;
const TOLERANCE = { points: 5, cost: 0.2 };

type ForecastAndActual = Record<"forecast" | "found", { blocked: number; trials: number }>;

/** `plan` sees each suite's stored trials, and the gate then meets its true rates. */
export async function forecasts(worlds: Record<string, World>, { runs, seed }: Settings): Promise<void> {
  const suites = Math.ceil(runs / RUNS_A_SUITE);
  printHead(`\`plan\` against the gate: ${suites} suites of ${SIZE} tasks, ${RUNS_A_SUITE} runs each`, [
    "world",
    "change",
    "blocked, %: forecast, gate",
    "trials per task: forecast, gate",
    "one suite's median error in trials, %",
  ]);
  for (const [name, world] of Object.entries(worlds)) {
    for (const kind of ["harmless", "broken", "halved", "broad"] as const) {
      const random = seededRandom(seedOf(seed, name, "plan"));
      const each: ForecastAndActual[] = [];
      for (let count = 0; count < suites; count++) {
        const suite = drawSuite(world, SIZE, random, 1);
        const setup = { tasks: suite.tasks, policy: policySchema.parse({}), concurrency: 1 };
        const outlook = forecaster(setup, EFFORT)(FORESEEN[kind]);
        const guarded = suite.tasks.filter(({ stored }) => isGuarded(stored));
        const seen: Seen[] = [];
        while (seen.length < RUNS_A_SUITE) {
          seen.push(await runGateOn(applyChange(suite, CHANGES[kind], shuffled(guarded, random)), random));
        }
        each.push({
          forecast: { blocked: 100 * outlook.blocked, trials: outlook.expected.trials / SIZE },
          found: { blocked: blocked(seen).value, trials: trialsPerTask(seen).value },
        });
      }
      printRow([name, kind, ...compared(each)]);
    }
  }
}

function compared(suites: readonly ForecastAndActual[]): string[] {
  const [forecast, found] = [overall(suites, "forecast"), overall(suites, "found")];
  const errorOf = (suite: ForecastAndActual): number => Math.abs(suite.forecast.trials / suite.found.trials - 1);
  const points = Math.abs(forecast.blocked - found.blocked);
  return [
    checked(`${forecast.blocked.toFixed(1)}, ${found.blocked.toFixed(1)}`, points <= TOLERANCE.points),
    checked(
      `${forecast.trials.toFixed(2)}, ${found.trials.toFixed(2)}`,
      errorOf({ forecast, found }) <= TOLERANCE.cost,
    ),
    (100 * (quantile(suites.map(errorOf), 0.5) ?? 0)).toFixed(0),
  ];
}

function overall(suites: readonly ForecastAndActual[], side: keyof ForecastAndActual): ForecastAndActual["found"] {
  const of = (figure: "blocked" | "trials"): number => mean(suites.map((suite) => suite[side][figure])) ?? 0;
  return { blocked: of("blocked"), trials: of("trials") };
}
