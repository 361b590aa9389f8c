import { sparingWideChecks } from "../../src/decide/critical-checks.ts";
import { plannerFor } from "../../src/decide/plans/gate.ts";
import { policySchema } from "../../src/decide/policy.ts";
import { runInRounds } from "../../src/decide/simulate/simulator.ts";
import { type Random, seededRandom } from "../../src/decide/stats/random.ts";
import {
  type Decision,
  type GateTask,
  type PolicyInput,
  type TrialRequest,
  type TrialResult,
  gate,
} from "../../src/index.ts";
import { seedOf } from "../../src/lib/input/hash.ts";
import { type Change, type PullRequest, type World, drawPullRequest } from "./worlds.ts";

export interface Settings {
  runs: number;
  seed: string;
  /** Selects rows or tables by their text. */
  only?: string;
}

type Request = Pick<TrialRequest, "task" | "arm">;
type Agent = (request: Request) => TrialResult;

/** Arguments of `gate()`. */
export interface Setup {
  tasks?: GateTask[];
  policy?: PolicyInput;
  runTrial?: Agent;
  /** Set it where trials end in errors. */
  concurrency?: number;
}

/** One cell of a table: many pull requests of one kind. */
export interface Cell {
  /** Its seeds follow from this, so no cell depends on which others are run. */
  name: string;
  world: World;
  size: number;
  change: Change;
  /** Replaces parts of the call to `gate()`. */
  adjust?: (pull: PullRequest, random: Random) => Setup;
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

/** One pull request. The order of trials changes nothing unless some end in errors, so only then is the scheduler worth its time. */
export async function runGateOn(pull: PullRequest, random: Random, setup: Setup = {}): Promise<Seen> {
  const { tasks: given = pull.tasks, policy = {}, concurrency } = setup;
  let trials = 0;
  const runTrial: Agent = (request) => {
    trials++;
    return setup.runTrial?.(request) ?? trialOf(pull, request, random);
  };
  const { verdict, tasks, rounds } = concurrency
    ? await gate({ tasks: given, policy, runTrial, concurrency })
    : decide(given, policy, runTrial);
  const regressed = tasks.filter(({ status }) => status === "regressed").map(({ id }) => id);
  return {
    blocked: verdict === "regression",
    red: verdict !== "pass",
    named: pull.victims.every((id) => regressed.includes(id)),
    trialsPerTask: trials / tasks.length,
    rounds,
  };
}

/** What `gate()` decides, by its own planner. */
export function decide(tasks: readonly GateTask[], policy: PolicyInput, runTrial: Agent): Decision {
  const planner = plannerFor(sparingWideChecks(tasks), policySchema.parse(policy));
  const { end, rounds } = runInRounds(planner, (task, arm) => runTrial({ task, arm }));
  return { ...end, rounds: rounds.length };
}

export function trialOf(pull: PullRequest, { task, arm }: Request, random: Random): TrialResult {
  return { outcome: random() < pull.rateOf(task, arm) ? "pass" : "fail" };
}
