import { isGuarded } from "../guarded.ts";
import { METRICS, isNumeric } from "../metrics.ts";
import type { Decision, GateTask, TrialResult } from "../model.ts";
import { plannerFor } from "../plans/gate.ts";
import type { Policy } from "../policy.ts";
import type { Belief } from "../stats/odds.ts";
import { type Random, normal, seededRandom } from "../stats/random.ts";
import { priorOf } from "./prior.ts";
import { type SimulatedAgent, type Simulated, runInRounds } from "./run-in-rounds.ts";

/** What a made-up change leaves of the candidate's pass rates: of one guarded task's, and of all the others'. */
export interface SimulatedChange {
  one?: number;
  all?: number;
}

export const CHANGES = {
  harmless: {},
  broken: { one: 0.05 },
  halved: { one: 0.5 },
  broad: { all: 0.75 },
} satisfies Record<string, SimulatedChange>;

export type SimulatedGate = Simulated<Omit<Decision, "rounds">>;

/** Gives what `keep` takes from each run. The same call always gives the same runs. */
export type Simulate = <Kept>(change: SimulatedChange, runs: number, keep: (run: SimulatedGate) => Kept) => Kept[];

/** The spread of a figure's logarithm between trials of one task. */
const NOISE = 0.25;

/** Runs the real planner on made-up pull requests, with pass rates drawn from what the stored trials allow. */
export function simulator(tasks: readonly GateTask[], policy: Policy): Simulate {
  const prior = priorOf(tasks.flatMap(({ stored }) => stored ?? []));
  const planner = plannerFor(tasks, policy);
  const guarded = tasks.filter(({ stored }) => isGuarded(stored));
  const affectable = guarded.length > 0 ? guarded : tasks;
  return (change, runs, keep) => {
    const random = seededRandom(1);
    return Array.from({ length: runs }, (_, run) => {
      const affected = change.one === undefined ? undefined : affectable[Math.floor(random() * affectable.length)];
      const agent = agentOf({ tasks, prior, policy, change, affected, random, firstDraw: (run + 0.5) / runs });
      return keep(runInRounds(planner, agent));
    });
  };
}

interface Setting {
  tasks: readonly GateTask[];
  prior: Belief;
  policy: Policy;
  change: SimulatedChange;
  affected: GateTask | undefined;
  random: Random;
  /** Decides the victim's first trial, on which most misses turn. Spread evenly over the runs, it steadies the figure. */
  firstDraw: number;
}

function agentOf({ tasks, prior, policy, change, affected, random, firstDraw }: Setting): SimulatedAgent {
  const limited = METRICS.filter((metric) => policy.maxIncrease[metric] !== undefined);
  const urns = new Map(
    tasks.map(({ id, stored = { passed: 0, trials: 0 } }) => [
      id,
      { stored, passes: prior.passes + stored.passed, all: prior.passes + prior.fails + stored.trials },
    ]),
  );
  let first = true;
  return (task, arm) => {
    const urn = urns.get(task);
    if (!urn) throw new Error(`The planner asked for the unknown task "${task}".`);
    // Pólya's urn: putting each draw back with a copy is the same as drawing a rate from the belief and keeping it.
    const able = random() * urn.all++ < urn.passes;
    if (able) urn.passes++;
    const hit = arm === "candidate" && task === affected?.id;
    const left = (hit ? change.one : arm === "candidate" ? change.all : 1) ?? 1;
    const spared = left === 1 || (hit && first ? firstDraw : random()) < left;
    if (hit) first = false;

    const result: TrialResult = { outcome: able && spared ? "pass" : "fail" };
    for (const metric of limited) {
      const usual = urn.stored[metric];
      if (usual == null) continue;
      if (!isNumeric(metric)) result[metric] = random() < usual;
      else result[metric] = usual * Math.exp(NOISE * normal(random) - NOISE ** 2 / 2);
    }
    return result;
  };
}
