import type { Attempt } from "./model.ts";
import type { PlannedTrial } from "./planned-trial.ts";
import type { TrialLog } from "./trial-log.ts";

/** A stretch of one task's trials in one arm. */
export interface TrialRange extends Pick<PlannedTrial, "task" | "arm" | "phase" | "planned" | "priority"> {
  from: number;
  count: number;
}

export interface TrialRangeState {
  /** In planned order, up to the first that has no outcome. */
  done: Attempt[];
  needed: PlannedTrial[];
  /** One of them still ended in an error after its retries. */
  failed: boolean;
}

export function readRange(trials: TrialLog, range: TrialRange): TrialRangeState {
  const { task, arm, phase, planned, from, count, priority } = range;
  const state: TrialRangeState = { done: [], needed: [], failed: false };
  for (let index = from; index < from + count; index++) {
    const trial = trials.get(task, arm, index);
    if (trial === "error") state.failed = true;
    else if (trial?.phase !== phase) state.needed.push({ task, arm, index, phase, planned, priority });
    else if (state.done.length === index - from) state.done.push(trial);
  }
  return state;
}
