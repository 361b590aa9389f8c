import type { PlannedTrial } from "./planned-trial.ts";
import type { TrialLog } from "./trial-log.ts";

/** Pure: the same log gives the same step, whatever order its trials finished in. */
export interface Planner<End> {
  next(trials: TrialLog): PlanStep<End>;
}

export interface PlanStep<End> {
  /** Every trial that is sure to be needed and is not in the log, running or not. Empty once the plan is complete. */
  needed: PlannedTrial[];
  /** What the log comes to, if no more trials are run. */
  end(): End;
}
