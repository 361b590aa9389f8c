import { resolve } from "node:path";
import { type Plan, planOf } from "../decide/simulate/plan.ts";
import { taskInfoOf } from "../results/header.ts";
import { readStored } from "../store/read.ts";
import { treatmentOf } from "../suite/arm.ts";
import type { CommandContext, TrialOptions } from "./shared/options.ts";
import { withSuite } from "./shared/run-context.ts";

export type PlanOptions = Pick<TrialOptions, "suite" | "store" | "branch" | "cache" | "concurrency">;

/** What the working tree's suite can catch and what that will cost, from its stored baseline. It runs no trial. */
export function planCommand(options: PlanOptions, context: CommandContext): Promise<Plan> {
  return withSuite(options, context, ({ suite }) => {
    const { name } = treatmentOf(suite);
    const stored = readStored({ dir: resolve(context.cwd, options.store), suite: suite.name, branch: options.branch });
    const tasks = suite.tasks.map((task) => ({ ...taskInfoOf(task), stored: stored.of(name, task) }));
    context.reporter.status("Simulating pull requests");
    const setup = { tasks, policy: suite.policy, concurrency: options.concurrency ?? suite.run.concurrency };
    return planOf(suite.name, setup, [...suite.warnings, ...stored.warnings, ...stored.alerts]);
  });
}
