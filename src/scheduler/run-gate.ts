import { sparingWideChecks } from "../decide/critical-checks.ts";
import type { Decision, GateTask, TrialResult } from "../decide/model.ts";
import { plannerFor, withRounds } from "../decide/plans/gate.ts";
import { type Shard, screenPlanner, shardDecision, shareOf } from "../decide/plans/shard.ts";
import { storedPlanner } from "../decide/plans/stored.ts";
import type { Budget, Policy } from "../decide/policy.ts";
import type { RunnerOptions } from "./options.ts";
import { runPlan } from "./run-plan.ts";

export interface RunGateOptions<Result extends TrialResult> extends RunnerOptions<Result> {
  tasks: readonly GateTask[];
  policy: Policy;
  /** Screen only this share of the tasks. A later call with all the shards' logs joined gives the verdict. */
  shard?: Shard;
}

/** The gate behind every entry point, for arguments that are already checked. */
export async function runGate<Result extends TrialResult>(options: RunGateOptions<Result>): Promise<Decision> {
  const { policy, shard } = options;
  const tasks = sparingWideChecks(options.tasks);
  if (!shard) return runPlan(withRounds(plannerFor(tasks, policy)), { ...options, budget: policy.budget });
  const share = shareOf(tasks, shard);
  const planner = (policy.confirm ? screenPlanner : storedPlanner)(share, policy);
  const budget = partOf(policy.budget, share.length / tasks.length);
  return shardDecision(await runPlan(withRounds(planner), { ...options, budget }), shard);
}

/** Shards cannot see each other's spending. What they do not get to, the merge runs from what is left. */
function partOf({ costUsd, trials, time }: Budget, share: number): Budget {
  return { costUsd: costUsd && costUsd * share, trials: trials && Math.floor(trials * share), time };
}
