import { canBlockAlone } from "../guarded.ts";
import type { GateTask } from "../model.ts";
import type { Policy } from "../policy.ts";
import { seededRandom, shuffled } from "../stats/random.ts";
import { CHANGES, simulator } from "./simulator.ts";

const RUNS = 120;
const FEWEST_RUNS = 20;
/** With fresh pairs a task's chance hardly depends on how many others there are, so a sample is enough. */
const MOST_TASKS = 25;

/** The chance that the gate blocks a change which does this to one guarded task. Undefined where none is guarded. */
export function catchRate(
  all: readonly GateTask[],
  policy: Policy,
  fall: "broken" | "typical" = "broken",
): number | undefined {
  // Replay does not clear a task that the change has hit.
  const tasks = all.map((task) => ({ ...task, replayed: undefined, suspect: undefined }));
  const guarded = tasks.filter(({ stored }) => canBlockAlone(stored));
  if (guarded.length === 0) return undefined;
  const sampled = policy.confirm && tasks.length > MOST_TASKS;
  const sample = sampled ? shuffled(guarded, seededRandom(1)).slice(0, MOST_TASKS) : tasks;
  const runs = Math.max(FEWEST_RUNS, Math.min(RUNS, Math.floor((RUNS * MOST_TASKS) / sample.length)));
  // A budget that cut such a run short would leave it inconclusive, which is not green either.
  const blocked = simulator(sample, policy)(CHANGES[fall], runs, ({ end }) => end.verdict === "regression");
  return blocked.filter(Boolean).length / runs;
}
