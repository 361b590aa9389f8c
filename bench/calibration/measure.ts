import { type Random, seededRandom } from "../../src/decide/stats/random.ts";
import { type Attempt, type GateOptions, type TrialRequest, type TrialResult, gate } from "../../src/index.ts";
import { seedOf } from "../../src/lib/input/hash.ts";
import { type Change, type PullRequest, type World, drawPullRequest } from "./worlds.ts";

export interface Settings {
  runs: number;
  seed: string;
  /** Only the cells of `targets` with a row whose title holds this text. */
  only?: string;
}

/** One cell of a table: many pull requests of one kind. */
export interface Cell {
  /** Its seeds follow from this, so no cell depends on which others are run. */
  name: string;
  world: World;
  size: number;
  change: Change;
  /** Replaces parts of the call to `gate()`. */
  adjust?: (pull: PullRequest, random: Random) => Partial<GateOptions>;
}

/** What one gate did. */
export interface Seen {
  blocked: boolean;
  red: boolean;
  /** It named every task that the change hit. */
  named: boolean;
  trialsPerTask: number;
  rounds: number;
}

export async function measure({ name, world, size, change, adjust }: Cell, { runs, seed }: Settings): Promise<Seen[]> {
  const random = seededRandom(seedOf(seed, name, size));
  const seen: Seen[] = [];
  for (let run = 0; run < runs; run++) {
    const pull = drawPullRequest(world, size, change, random);
    seen.push(await runGateOn(pull, random, adjust?.(pull, random)));
  }
  return seen;
}

/** One pull request through the exported `gate()`. */
export async function runGateOn(pull: PullRequest, random: Random, options: Partial<GateOptions> = {}): Promise<Seen> {
  const log: Attempt[] = [];
  const { verdict, tasks, rounds } = await gate({
    tasks: pull.tasks,
    runTrial: (request) => trialOf(pull, request, random),
    concurrency: Infinity,
    ...options,
    onTrial: (attempt) => log.push(attempt),
  });
  const regressed = tasks.filter(({ status }) => status === "regressed").map(({ id }) => id);
  return {
    blocked: verdict === "regression",
    red: verdict !== "pass",
    named: pull.victims.every((id) => regressed.includes(id)),
    trialsPerTask: log.length / tasks.length,
    rounds,
  };
}

export function trialOf(pull: PullRequest, { task, arm }: TrialRequest, random: Random): TrialResult {
  return { outcome: random() < pull.rateOf(task, arm) ? "pass" : "fail" };
}
