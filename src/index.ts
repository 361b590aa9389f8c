import type { Decision, GateTask, TrialResult } from "./decide/model.ts";
import type { PolicyInput } from "./decide/policy-input.ts";
import { checkArguments } from "./scheduler/arguments.ts";
import type { RunnerOptions } from "./scheduler/options.ts";
import { runGate } from "./scheduler/run-gate.ts";

export type {
  Attempt,
  Counts,
  Decision,
  Difficulty,
  GateTask,
  LogEntry,
  Metric,
  Outcome,
  Progress,
  Reason,
  Status,
  Stop,
  Stored,
  TaskDecision,
  TrialRequest,
  TrialResult,
  Verdict,
} from "./decide/model.ts";
export type { PolicyInput } from "./decide/policy-input.ts";
export { InputError } from "./lib/input/errors.ts";

export interface GateOptions<Result extends TrialResult = TrialResult> extends RunnerOptions<Result> {
  tasks: readonly GateTask[];
  /** A suite's `gate` keys. `treatment` and `control` are allowed and have no effect. */
  policy?: PolicyInput & { treatment?: string; control?: string };
}

/** Decides whether the candidate is worse than the baseline, asking `runTrial` for as few trials as that takes. */
export async function gate<Result extends TrialResult = TrialResult>(options: GateOptions<Result>): Promise<Decision> {
  return runGate({ ...options, policy: checkArguments(options) });
}
