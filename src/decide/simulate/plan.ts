import { canBlockAlone } from "../guarded.ts";
import { type Advice, adviceFor } from "./advice.ts";
import { type Forecast, type ForecastInput, forecast, runsFor, unguardedOf } from "./forecast.ts";

/** What `plan --json` prints. */
export interface Plan {
  format: 1;
  suite: string;
  alpha: number;
  concurrency: number;
  /** Simulated pull requests behind each forecast. */
  runs: number;
  /** Task ids. */
  tasks: { guarded: string[]; unguarded: string[]; unrecorded: string[] };
  changes: Forecast;
  advice: Advice[];
  warnings: string[];
}

export function planOf(suite: string, input: ForecastInput, warnings: readonly string[]): Plan {
  const { tasks, policy, concurrency } = input;
  const changes = forecast(input);
  const unpriced = policy.budget.costUsd !== undefined && changes.harmless.expected.costUsd === null;
  const recorded = tasks.some(({ stored }) => stored?.trials);
  return {
    format: 1,
    suite,
    alpha: policy.alpha,
    concurrency,
    runs: runsFor(tasks.length),
    tasks: {
      guarded: tasks.filter(({ stored }) => canBlockAlone(stored)).map(({ id }) => id),
      unguarded: unguardedOf(tasks).map(({ id }) => id),
      unrecorded: tasks.filter(({ stored }) => !stored?.trials).map(({ id }) => id),
    },
    changes,
    advice: adviceFor(input, changes),
    warnings: [
      ...warnings,
      ...(unpriced && recorded ? ["The agent reports no cost, so the gate will refuse `budget.costUsd`."] : []),
      ...(policy.confirm ? [] : ["With `confirm: false`, drift in the model is blocked as if it were a regression."]),
    ],
  };
}
