import type { TrialResult } from "../model.ts";
import { type Planner, slotsOf } from "../planner.ts";
import { TrialLog } from "../trial-log.ts";

/** A made-up agent. It never errs. */
export type SimulatedAgent = (task: string, arm: string) => TrialResult;

export interface Simulated<End> {
  end: End;
  /** The task of each trial, round by round. */
  rounds: string[][];
}

/** Drives a planner without a clock: each round runs all that it asks for. No budget applies. */
export function runInRounds<End>(planner: Planner<End>, pretend: SimulatedAgent): Simulated<End> {
  const trials = new TrialLog();
  const rounds: string[][] = [];
  for (;;) {
    const step = planner.next(trials);
    if (step.want.length === 0) return { end: step.end(), rounds };
    const round: string[] = [];
    for (const want of step.want) {
      const { task, phase, planned } = want;
      for (const { arm, index } of slotsOf(want)) {
        trials.add({ task, arm, phase, index, attempt: 0, seed: 0, planned, ...pretend(task, arm) });
        round.push(task);
      }
    }
    rounds.push(round);
  }
}
