import type { TrialLog } from "./trial-log.ts";

/** Pure: the same log gives the same step, whatever order its trials finished in. */
export interface Planner<End> {
  next(trials: TrialLog): PlanStep<End>;
}

export interface PlanStep<End> {
  /** Every trial that is sure to be needed and is not in the log, running or not. Empty once the plan is complete. */
  want: PlannedTrial[];
  /** What the log comes to, if no more trials are run. */
  end(): End;
}

export interface Slot {
  arm: string;
  index: number;
}

export interface PlannedTrial extends Slot {
  task: string;
  phase: string;
  planned: boolean;
  /** The other half of a pair. The two share a seed, start together and are retried together. */
  beside?: Slot;
  /** Under a budget, higher goes first. Under a tight one, a trial above 0 also holds back those below it. */
  priority?: number;
}

export function slotsOf(want: PlannedTrial): Slot[] {
  return want.beside ? [want.beside, want] : [want];
}
