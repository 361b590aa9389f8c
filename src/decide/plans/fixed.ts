import type { PlannedTrial } from "../planned-trial.ts";
import type { Planner } from "../planner.ts";
import type { TrialLog } from "../trial-log.ts";

export interface FixedPlan {
  /** `trials` on a task overrides the plan's. */
  tasks: readonly { id: string; trials?: number }[];
  arms: readonly string[];
  trials: number;
  phase: string;
}

/** The same number of trials for each task and arm. It ends with the task of each trial that has no outcome. */
export function fixedPlanner(plan: FixedPlan): Planner<string[]> {
  return {
    next(trials: TrialLog) {
      const needed: PlannedTrial[] = [];
      const notRun: string[] = [];
      for (const { id: task, trials: count = plan.trials } of plan.tasks) {
        for (let index = 0; index < count; index++) {
          for (const arm of plan.arms) {
            const trial = trials.get(task, arm, index);
            if (typeof trial !== "object") notRun.push(task);
            // A budget that ends early then leaves every task with about as many trials.
            if (!trial) needed.push({ task, arm, index, phase: plan.phase, planned: true, priority: -index });
          }
        }
      }
      return { needed, end: () => notRun };
    },
  };
}
