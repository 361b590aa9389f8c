import { outcomesOf } from "../../decide/attempts.ts";
import type { Decision, Reason } from "../../decide/model.ts";
import { listTasks } from "../../decide/reasons/text.ts";
import { byImportance, verdictOf } from "../../decide/verdict.ts";
import { groupBy, known } from "../../lib/collections.ts";
import type { TrialRecord } from "../../results/model.ts";

/** How dash, bash, env and `python -m` say it. A name with a slash is a file, which may be the agent's to write. */
const NOT_FOUND = [
  /^\S+: (?:(?:line )?\d+: )?(?:exec: )?([\w.+-]+): (?:command )?not found$/m,
  /^\S*env: ['‘]?([\w.+-]+)['’]?: No such file or directory$/m,
  /^\S*python[\d.]*: No module named (pytest|mypy|ruff|flake8|pylint|black|tox|coverage)$/m,
];

/** A task that no trial passed because a check's program is not installed was not tested, however weak it looks. */
export function withMissingPrograms(decision: Decision, trials: readonly TrialRecord[]): Decision {
  const byTask = groupBy(outcomesOf(trials), ({ task }) => task);
  const missing = decision.tasks.flatMap(({ id, status }) => {
    const own = byTask.get(id) ?? [];
    const [program] = known(own.map(programMissingIn));
    const isUntested =
      status !== "regressed" && own.every((trial) => trial.cause || programMissingIn(trial) === program);
    return program !== undefined && isUntested ? [{ id, program }] : [];
  });
  const untested = new Set(missing.map(({ id }) => id));
  const reasons = byImportance([
    ...[...groupBy(missing, ({ program }) => program)].map(([program, tasks]): Reason => {
      const text = `\`${program}\` is not installed, so the checks of ${listTasks(tasks)} could not run. Install it in the job or in the library's \`setup\`.`;
      return { kind: "base", verdict: "inconclusive", text };
    }),
    ...decision.reasons,
  ]);
  const tasks = decision.tasks.map((task) =>
    untested.has(task.id) ? { ...task, status: "undecided" as const } : task,
  );
  return { ...decision, verdict: verdictOf(reasons), reasons, tasks };
}

function programMissingIn({ checks = [] }: TrialRecord): string | undefined {
  const outputs = checks
    .filter(({ kind, status }) => kind === "run" && status === "failed")
    .map(({ output }) => output);
  return known(outputs.flatMap((output) => NOT_FOUND.map((pattern) => pattern.exec(output)?.[1])))[0];
}
