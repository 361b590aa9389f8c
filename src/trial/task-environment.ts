import { REPORT_FILE } from "../agents/agent.ts";
import type { TrialRequest } from "../decide/model.ts";
import type { Task } from "../suite/model.ts";
import { type StartedEnvironment, startEnvironment } from "./environment/start.ts";
import type { PreparedArm } from "./model.ts";

/** The environment of one trial: the arm's library with the task's files, variables and faults. */
export function startForTask(
  arm: Omit<PreparedArm, "agent">,
  task: Task,
  { index, seed, signal }: Pick<TrialRequest, "index" | "seed" | "signal">,
): Promise<StartedEnvironment> {
  return startEnvironment(arm.runner.host, {
    workspace: { template: arm.template, files: task.files },
    variables: ({ exchange }) => ({
      ...arm.variables,
      BENCHGATE_TASK: task.id,
      BENCHGATE_TRIAL: String(index),
      BENCHGATE_SEED: String(seed),
      BENCHGATE_REPORT: `${exchange}/${REPORT_FILE}`,
    }),
    readable: arm.readable,
    faults: { list: task.faults, seed },
    signal,
  });
}
