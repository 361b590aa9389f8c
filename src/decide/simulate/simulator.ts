import gammaln from "@stdlib/math-base-special-gammaln";
import { sparingWideChecks } from "../critical-checks.ts";
import { canBlockAlone } from "../guarded.ts";
import { METRICS, isNumeric } from "../metrics.ts";
import type { TrialResult, Counts, Decision, GateTask } from "../model.ts";
import { slotsOf } from "../planned-trial.ts";
import type { Planner } from "../planner.ts";
import { plannerFor } from "../plans/gate.ts";
import type { Policy } from "../policy.ts";
import { guardsScore } from "../scores.ts";
import type { Belief } from "../stats/odds.ts";
import { type Random, normal, seededRandom } from "../stats/random.ts";
import { sum } from "../stats/sums.ts";
import { TrialLog } from "../trial-log.ts";

/** What a made-up change leaves of the candidate's pass rates: of one guarded task's, and of all the others'. */
export interface SimulatedChange {
  /** The runs take these in turn. */
  one?: readonly number[];
  all?: number;
}

export const CHANGES = {
  harmless: {},
  typical: { one: [0.05, 0.3, 0.5] },
  broken: { one: [0.05] },
  halved: { one: [0.5] },
  broad: { all: 0.75 },
} satisfies Record<string, SimulatedChange>;

export type SimulatedGate = Simulated<Omit<Decision, "rounds">>;

/** Gives what `keep` takes from each run. The same call always gives the same runs. */
type Simulate = <Kept>(change: SimulatedChange, runs: number, keep: (run: SimulatedGate) => Kept) => Kept[];

/** The spread of a figure's logarithm between trials of one task. */
const NOISE = 0.25;
const CHECKS = 5;

/** Runs the real planner on made-up pull requests, with pass rates drawn from what the stored trials allow. */
export function simulator(tasks: readonly GateTask[], policy: Policy): Simulate {
  const prior = priorOf(tasks.flatMap(({ stored }) => stored ?? []));
  const planner = plannerFor(sparingWideChecks(tasks), policy);
  const guarded = tasks.filter(({ stored }) => canBlockAlone(stored));
  const affectable = guarded.length > 0 ? guarded : tasks;
  const limited = METRICS.filter((metric) => policy.maxIncrease[metric] !== undefined);

  /** `firstDraw` decides the affected task's first trial, on which most misses turn. Spread evenly, it steadies the figure. */
  const agentOf = (change: SimulatedChange, random: Random, run: number, firstDraw: number): SimulatedAgent => {
    const one = change.one?.[run % change.one.length];
    const affected = change.one === undefined ? undefined : affectable[Math.floor(random() * affectable.length)];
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
      const left = (hit ? one : arm === "candidate" ? change.all : 1) ?? 1;
      const spared = left === 1 || (hit && first ? firstDraw : random()) < left;
      if (hit) first = false;

      const result: TrialResult = { outcome: able && spared ? "pass" : "fail" };
      // A score varies as that of five checks would.
      if (guardsScore(urn.stored)) {
        const passes = Array.from({ length: CHECKS }, () => random() < urn.stored.score! * left);
        result.score = passes.filter(Boolean).length / CHECKS;
      }
      for (const metric of limited) {
        const usual = urn.stored[metric];
        if (usual == null) continue;
        if (!isNumeric(metric)) result[metric] = random() < usual;
        else result[metric] = usual * Math.exp(NOISE * normal(random) - NOISE ** 2 / 2);
      }
      return result;
    };
  };

  return (change, runs, keep) => {
    const random = seededRandom(1);
    const play = (run: number): SimulatedGate => runInRounds(planner, agentOf(change, random, run, (run + 0.5) / runs));
    return Array.from({ length: runs }, (_, run) => keep(play(run)));
  };
}

const WEIGHTS = [0.03, 0.06, 0.12, 0.25, 0.5, 1, 2, 4, 8, 16];
/** A suite of mostly reliable tasks, which a few stored trials are enough to overrule. */
const USUAL: Belief = { passes: 1.5, fails: 0.4 };
const SPREAD = 1.5;

/**
 * The spread of pass rates that best explains a suite's stored trials. A task at 10 of 10 is more reliable among others
 * like it than among flaky ones, and a forecast that ignored this would overstate what a steady suite costs.
 */
export function priorOf(stored: readonly Counts[]): Belief {
  const fit = ({ passes, fails }: Belief): number =>
    sum(stored.map(({ passed, trials }) => logBeta(passes + passed, fails + trials - passed))) -
    stored.length * logBeta(passes, fails) -
    (Math.log(passes / USUAL.passes) ** 2 + Math.log(fails / USUAL.fails) ** 2) / (2 * SPREAD ** 2);
  const priors = WEIGHTS.flatMap((passes) => WEIGHTS.map((fails) => ({ passes, fails })));
  const fits = priors.map(fit);
  return priors[fits.indexOf(Math.max(...fits))] ?? USUAL;
}

function logBeta(a: number, b: number): number {
  return gammaln(a) + gammaln(b) - gammaln(a + b);
}

/** A simulated agent. It never ends in an error. */
export type SimulatedAgent = (task: string, arm: string) => TrialResult;

export interface Simulated<End> {
  end: End;
  /** The task of each trial, round by round. */
  rounds: string[][];
}

/** Drives a planner without a clock: each round runs all that it asks for. No budget applies. */
export function runInRounds<End>(planner: Planner<End>, agent: SimulatedAgent): Simulated<End> {
  const trials = new TrialLog();
  const rounds: string[][] = [];
  for (;;) {
    const step = planner.next(trials);
    if (step.needed.length === 0) return { end: step.end(), rounds };
    const round: string[] = [];
    for (const trial of step.needed) {
      const { task, phase, planned } = trial;
      for (const { arm, index } of slotsOf(trial)) {
        trials.add({ task, arm, phase, index, attempt: 0, seed: 0, planned, ...agent(task, arm) });
        round.push(task);
      }
    }
    rounds.push(round);
  }
}
