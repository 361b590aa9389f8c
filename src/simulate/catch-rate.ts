import { isGuarded } from "../decide/guard.ts";
import type { GateTask } from "../decide/model.ts";
import type { Policy } from "../decide/policy.ts";
import { seededRandom, shuffled } from "../stats/random.ts";
import { CHANGES, blockedShare, simulator } from "./simulator.ts";

const RUNS = 200;
/** A task's chance hardly depends on how many others there are, so a sample stands in for a large suite. */
const MOST_TASKS = 40;

/** The chance that the gate blocks a change which breaks one guarded task. Undefined where none is guarded. */
export function catchRate(tasks: readonly GateTask[], policy: Policy): number | undefined {
  const guarded = tasks.filter(({ stored }) => isGuarded(stored));
  if (guarded.length === 0) return undefined;
  const sample =
    policy.confirm && tasks.length > MOST_TASKS ? shuffled(guarded, seededRandom(1)).slice(0, MOST_TASKS) : tasks;
  const runs = Math.max(20, Math.min(RUNS, Math.floor((RUNS * MOST_TASKS) / sample.length)));
  return blockedShare(simulator(sample, { ...policy, maxIncrease: {}, floors: [] })(CHANGES.broken, runs));
}
