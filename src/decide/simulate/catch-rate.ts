import { isGuarded } from "../guarded.ts";
import type { GateTask } from "../model.ts";
import type { Policy } from "../policy.ts";
import { seededRandom, shuffled } from "../stats/random.ts";
import { CHANGES, simulator } from "./simulator.ts";

const RUNS = 200;
const FEWEST_RUNS = 20;
/** With fresh pairs a task's chance hardly depends on how many others there are, so a sample stands in for them. */
const MOST_TASKS = 25;

/** The chance that the gate blocks a change which breaks one guarded task. Undefined where none is guarded. */
export function catchRate(tasks: readonly GateTask[], policy: Policy): number | undefined {
  const guarded = tasks.filter(({ stored }) => isGuarded(stored));
  if (guarded.length === 0) return undefined;
  const sampled = policy.confirm && tasks.length > MOST_TASKS;
  const sample = sampled ? shuffled(guarded, seededRandom(1)).slice(0, MOST_TASKS) : tasks;
  const runs = Math.max(FEWEST_RUNS, Math.min(RUNS, Math.floor((RUNS * MOST_TASKS) / sample.length)));
  // A budget that cut such a run short would leave it inconclusive, which is not green either.
  const blocked = simulator(sample, policy)(CHANGES.broken, runs, ({ end }) => end.verdict === "regression");
  return blocked.filter(Boolean).length / runs;
}
