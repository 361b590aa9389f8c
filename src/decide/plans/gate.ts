import { decisionOf } from "../decision.ts";
import { gateStateOf } from "../gate-state.ts";
import type { Decision, GateTask } from "../model.ts";
import { slotsOf } from "../planned-trial.ts";
import type { Planner } from "../planner.ts";
import type { Policy } from "../policy.ts";
import { TrialLog } from "../trial-log.ts";
import { storedPlanner } from "./stored.ts";

/** The gate's plan and verdict. Running, resuming, merging shards and simulating are this on different logs. */
export function plannerFor(tasks: readonly GateTask[], policy: Policy): Planner<Omit<Decision, "rounds">> {
  if (!policy.confirm) return storedPlanner(tasks, policy);
  return {
    next(trials) {
      const state = gateStateOf(tasks, policy, trials);
      return { needed: state.needed, end: () => decisionOf(state, policy, trials) };
    },
  };
}

/** Adds the number of rounds, found by replaying the log as if every trial took the same time. */
export function withRounds(planner: Planner<Omit<Decision, "rounds">>): Planner<Decision> {
  return {
    next(trials) {
      const step = planner.next(trials);
      return { needed: step.needed, end: () => ({ ...step.end(), rounds: roundsOf(planner, trials) }) };
    },
  };
}

function roundsOf(planner: Planner<unknown>, trials: TrialLog): number {
  const replay = new TrialLog();
  const copied = new Set<unknown>();
  for (let rounds = 0; ; rounds++) {
    const before = copied.size;
    for (const trial of planner.next(replay).needed) {
      for (const { arm, index } of slotsOf(trial)) {
        const attempts = trials.attempts(trial.task, arm, index);
        if (attempts.length === 0 || copied.has(attempts)) continue;
        copied.add(attempts);
        for (const attempt of attempts) replay.add(attempt);
        if (trials.get(trial.task, arm, index) === "error") replay.giveUp(trial);
      }
    }
    if (copied.size === before) return rounds;
  }
}
