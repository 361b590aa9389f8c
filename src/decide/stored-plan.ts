import { fixedPlanner } from "./fixed-plan.ts";
import { decideFixed } from "./fixed-sample.ts";
import type { Attempt, Decision, GateTask } from "./model.ts";
import type { Planner } from "./planner.ts";
import type { Policy } from "./policy.ts";
import { budgetReason, errorsReason } from "./reasons/unfinished.ts";
import { RULE } from "./rule.ts";
import { summarise } from "./summary.ts";
import type { TrialLog } from "./trial-log.ts";
import { byImportance, verdictOf } from "./verdict.ts";
import { named } from "./words.ts";

/** For `confirm: false`: the base never runs, and a fixed number of trials is tested against the stored ones. */
export function storedPlanner(gateTasks: readonly GateTask[], policy: Policy): Planner<Omit<Decision, "rounds">> {
  const tasks = gateTasks.map((task) => ({
    ...task,
    trials: Math.max(policy.trials, task.critical ? RULE.criticalTrials : 1),
  }));
  const fixed = fixedPlanner({ tasks, arms: ["candidate"], trials: policy.trials, phase: "screen" });
  return {
    next(trials) {
      const step = fixed.next(trials);
      const end = (): Omit<Decision, "rounds"> => {
        const [undone, unpaid] = [new Set(step.end()), new Set(step.want.map(({ task }) => task))];
        const decision = decideFixed(
          tasks.map((task) => ({
            ...task,
            baseline: task.stored ?? { passed: 0, trials: 0 },
            candidate: { ...summarise(outcomesOf(task, trials)), breached: trials.breaches(task.id, "candidate") },
          })),
          policy,
        );
        const erred = tasks.filter(({ id }) => undone.has(id) && !unpaid.has(id));
        const open = tasks.filter(({ id }) => unpaid.has(id));
        const reasons = byImportance([
          ...(erred.length > 0 ? [errorsReason(erred, trials)] : []),
          ...(open.length > 0 ? [budgetReason([named(open)], policy.budget, trials.stop)] : []),
          // The two reasons above say why trials are missing.
          ...decision.reasons.filter(({ kind }) => kind !== "missing"),
        ]);
        const decided = decision.tasks.map((task) => ({
          ...task,
          status: undone.has(task.id) && task.status !== "regressed" ? ("undecided" as const) : task.status,
          stored: task.baseline.trials > 0 ? task.baseline : null,
          baseline: { passed: 0, trials: 0 },
        }));
        return { verdict: verdictOf(reasons), reasons, tasks: decided };
      };
      return { want: step.want, end };
    },
  };
}

function outcomesOf({ id, trials: count }: { id: string; trials: number }, trials: TrialLog): Attempt[] {
  const ended = Array.from({ length: count }, (_, index) => trials.get(id, "candidate", index));
  return ended.filter((trial) => typeof trial === "object");
}
