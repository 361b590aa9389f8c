import { recordOf } from "../../lib/collections.ts";
import { canBlockAlone } from "../guarded.ts";
import type { GateTask } from "../model.ts";
import type { Policy } from "../policy.ts";
import { mean, quantile, sum } from "../stats/sums.ts";
import { CHANGES, type SimulatedChange, type SimulatedGate, simulator } from "./simulator.ts";

export interface ForecastInput {
  tasks: readonly GateTask[];
  policy: Policy;
  concurrency: number;
}

/** A figure is null where no task has one stored. */
export interface Spending {
  trials: number;
  costUsd: number | null;
  seconds: number | null;
}

/** What the gate does with one kind of change, over many simulated pull requests. */
export interface ChangeForecast {
  /** Shares of the runs. One that the budget would cut short is not counted as blocked. */
  blocked: number;
  overBudget: number;
  expected: Spending;
  /** What 99 runs in 100 stay under, were there no budget. */
  worst: Spending;
}

export type Forecast = Record<keyof typeof CHANGES, ChangeForecast>;

const RUNS = 400;
/** Larger suites get fewer runs, down to `FEWEST_RUNS`, so that a forecast takes seconds at any size. */
const TASK_RUNS = 6000;
const FEWEST_RUNS = 40;
const WORST = 0.99;

export function forecast(input: ForecastInput): Forecast {
  const forecastFor = forecaster(input);
  return recordOf(["harmless", "typical", "broken", "halved", "broad"], (name) => forecastFor(CHANGES[name]));
}

/** `effort` scales the number of runs. */
export function forecaster(input: ForecastInput, effort = 1): (change: SimulatedChange) => ChangeForecast {
  const { tasks, policy } = input;
  const simulate = simulator(tasks, policy);
  const spendingOf = meter(input);
  const { trials = Infinity, costUsd = Infinity, time = Infinity } = policy.budget;
  const fits = (spent: Spending): boolean =>
    spent.trials <= trials && (spent.costUsd ?? 0) <= costUsd && (spent.seconds ?? 0) * 1000 <= time;
  return (change) => {
    const runs = simulate(change, Math.ceil(effort * runsFor(tasks.length)), (run) => ({
      blocked: run.end.verdict === "regression",
      spent: spendingOf(run),
    }));
    const spent = runs.map((run) => run.spent);
    return {
      blocked: runs.filter((run) => run.blocked && fits(run.spent)).length / runs.length,
      overBudget: spent.filter((each) => !fits(each)).length / runs.length,
      expected: across(spent, mean),
      worst: across(spent, (values) => quantile(values, WORST)),
    };
  };
}

export function runsFor(tasks: number): number {
  return Math.max(FEWEST_RUNS, Math.min(RUNS, Math.round(TASK_RUNS / tasks)));
}

/** Tasks that have stored trials but pass too rarely to block alone. */
export function unguardedOf(tasks: readonly GateTask[]): GateTask[] {
  return tasks.filter(({ stored }) => stored?.trials && !canBlockAlone(stored));
}

function meter({ tasks, concurrency }: ForecastInput): (run: SimulatedGate) => Spending {
  const [cost, length] = [figureOf(tasks, "costUsd"), figureOf(tasks, "seconds")];
  // A round takes as long as its longest trial, or as its trials take when shared out.
  const timeOf = (seconds: number[]): number =>
    seconds.reduce((longest, each) => Math.max(longest, each), sum(seconds) / concurrency);
  return ({ rounds }) => ({
    trials: sum(rounds.map((round) => round.length)),
    costUsd: cost && sum(rounds.flat().map(cost)),
    seconds: length && sum(rounds.map((round) => timeOf(round.map(length)))),
  });
}

/** A task with no stored figure is taken to be like the others. */
function figureOf(tasks: readonly GateTask[], figure: "costUsd" | "seconds"): ((task: string) => number) | null {
  const usual = mean(tasks.flatMap(({ stored }) => stored?.[figure] ?? []));
  const own = new Map(tasks.map(({ id, stored }) => [id, stored?.[figure]]));
  return usual === null ? null : (task) => own.get(task) ?? usual;
}

function across(runs: readonly Spending[], summary: (values: number[]) => number | null): Spending {
  const of = (figure: keyof Spending): number | null => summary(runs.flatMap((run) => run[figure] ?? []));
  return { trials: of("trials") ?? 0, costUsd: of("costUsd"), seconds: of("seconds") };
}
