import type { GateTask, TrialResult } from "../decide/model.ts";
import { fixedPlanner } from "../decide/plans/fixed.ts";
import { type DriveOptions, drive } from "./drive.ts";

export interface FixedOptions<Result extends TrialResult> extends DriveOptions<Result> {
  tasks: readonly GateTask[];
  arms: readonly string[];
  trials: number;
  phase: string;
}

/** Runs `trials` of each task in each arm. Arms share their seeds. `undone` is what errors or the budget left. */
export async function runFixed<Result extends TrialResult>(options: FixedOptions<Result>): Promise<{ undone: number }> {
  const tasks = options.tasks.map(({ id }) => ({ id }));
  const undone = await drive(fixedPlanner({ ...options, tasks }), options);
  return { undone: undone.length };
}
