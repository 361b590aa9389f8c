import type { GateTask, TrialResult } from "../decide/model.ts";
import { fixedPlanner } from "../decide/plans/fixed.ts";
import { type RunPlanOptions, runPlan } from "./run-plan.ts";

export interface FixedOptions<Result extends TrialResult> extends RunPlanOptions<Result> {
  tasks: readonly GateTask[];
  arms: readonly string[];
  trials: number;
  phase: string;
}

/** Runs `trials` of each task in each arm. Arms share their seeds. `undone` is what errors or the budget left. */
export async function runFixed<Result extends TrialResult>(options: FixedOptions<Result>): Promise<{ undone: number }> {
  const tasks = options.tasks.map(({ id }) => ({ id }));
  const undone = await runPlan(fixedPlanner({ ...options, tasks }), options);
  return { undone: undone.length };
}
