import type { TrialResult } from "../model.ts";
import { slotsOf } from "../planned-trial.ts";
import type { Planner } from "../planner.ts";
import { TrialLog } from "../trial-log.ts";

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
