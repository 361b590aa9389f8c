import { outcomesOf } from "../../decide/attempts.ts";
import type { Decision, Reason } from "../../decide/model.ts";
import { listTasks } from "../../decide/reasons/text.ts";
import { byImportance, verdictOf } from "../../decide/verdict.ts";
import { CANNOT_RUN } from "../../grading/cannot-run.ts";
import { groupBy, known } from "../../lib/collections.ts";
import type { TrialRecord } from "../../results/model.ts";

/** A task that no trial passed because a check could not run was not tested, however weak it looks. */
export function withMissingPrograms(decision: Decision, trials: readonly TrialRecord[]): Decision {
  const byTask = groupBy(outcomesOf(trials), ({ task }) => task);
  const missing = decision.tasks.flatMap(({ id, status }) => {
    const own = byTask.get(id) ?? [];
    const [cause] = known(own.map(causeIn));
    const isUntested = status !== "regressed" && own.every((trial) => trial.cause || causeIn(trial) === cause);
    return cause !== undefined && isUntested ? [{ id, cause }] : [];
  });
  const untested = new Set(missing.map(({ id }) => id));
  const reasons = byImportance([
    ...[...groupBy(missing, ({ cause }) => cause)].map(([cause, tasks]): Reason => {
      const text = `The checks of ${listTasks(tasks)} could not run: ${cause}`;
      return { kind: "base", verdict: "inconclusive", text };
    }),
    ...decision.reasons,
  ]);
  const tasks = decision.tasks.map((task) =>
    untested.has(task.id) ? { ...task, status: "undecided" as const } : task,
  );
  return { ...decision, verdict: verdictOf(reasons), reasons, tasks };
}

function causeIn({ checks = [] }: TrialRecord): string | undefined {
  const unrun = checks.find(({ kind, output }) => kind === "run" && output.startsWith(CANNOT_RUN));
  return unrun?.output.slice(CANNOT_RUN.length).split("\n")[0];
}
