import { listTasks } from "../../decide/reasons/text.ts";
import { fingerprintOfCheck } from "../../grading/fingerprint.ts";
import { nameOf, needsWorkspace } from "../../grading/schema.ts";
import { groupBy } from "../../lib/collections.ts";
import { fingerprintOf } from "../../lib/input/hash.ts";
import { oneLine } from "../../lib/text/escape.ts";
import { plural } from "../../lib/text/format.ts";
import { taskInfoOf } from "../../results/header.ts";
import type { Header, TaskInfo, TrialRecord } from "../../results/model.ts";
import type { Suite, Task } from "../../suite/model.ts";

export interface Regraded {
  before: TrialRecord;
  after: TrialRecord;
  task: Task;
}

const MOST_LISTED = 5;

/** The suite's tasks that the saved trials are still valid for, and a warning for each kind that is skipped. */
export function tasksToRegrade(header: Header, suite: Suite): { tasks: Map<string, Task>; warnings: string[] } {
  const saved = new Map(header.tasks.map((task) => [task.id, task]));
  const known = suite.tasks.filter(({ id }) => saved.has(id));
  const isReworded = (task: Task): boolean => {
    const { prompt, conversation } = saved.get(task.id)!;
    return prompt !== undefined && (prompt !== task.prompt || conversation !== taskInfoOf(task).conversation);
  };
  const hasNewInputs = (task: Task): boolean =>
    ![undefined, taskInfoOf(task).inputs].includes(saved.get(task.id)!.inputs);
  const ids = new Set(known.map(({ id }) => id));
  const groups: [{ id: string }[], string][] = [
    [known.filter(isReworded), "Skipped, because the prompt has changed since the trials ran"],
    [known.filter(hasNewInputs), "Skipped, because `files`, `setup` or `env` has changed since the trials ran"],
    [header.tasks.filter(({ id }) => !ids.has(id)), "Skipped, because they are no longer in the suite"],
    [suite.tasks.filter(({ id }) => !saved.has(id)), "In the suite, but with no saved trials"],
  ];
  return {
    tasks: new Map(known.filter((task) => !isReworded(task) && !hasNewInputs(task)).map((task) => [task.id, task])),
    warnings: groups.flatMap(([tasks, what]) => (tasks.length > 0 ? [`${what}: ${listTasks(tasks)}.`] : [])),
  };
}

/** What a check found with other hidden files says nothing of these. */
export function tasksWithNewHidden(header: Header, tasks: Map<string, Task>): Set<string> {
  const changed = header.tasks.filter(
    ({ id, inputs, hidden }) => inputs !== undefined && tasks.has(id) && hidden !== taskInfoOf(tasks.get(id)!).hidden,
  );
  return new Set(changed.map(({ id }) => id));
}

/** The checks that need the workspace: those that kept their first result, and those that are new and so have none. */
export function notRedone(trials: readonly Regraded[]): { kept: string[]; unapplied: string[]; unproven: Set<string> } {
  const [kept, unapplied, unproven] = [new Set<string>(), new Set<string>(), new Set<string>()];
  for (const { before, after, task } of trials) {
    const crashed = after.outcome === "fail" && after.cause !== undefined;
    if (after === before || !after.checks || crashed) continue;
    for (const [index, check] of task.rubric.entries()) {
      if (!needsWorkspace(check)) continue;
      const skipped = after.checks[index]?.status === "skipped";
      if (skipped && after.outcome === "pass") unproven.add(task.id);
      const isNew = !before.checks?.some(({ fingerprint }) => fingerprint === fingerprintOfCheck(check));
      if (!skipped) kept.add(nameOf(check));
      else if (isNew || after.outcome === "pass") unapplied.add(nameOf(check));
    }
  }
  return { kept: [...kept], unapplied: [...unapplied], unproven };
}

export function regradeNotes(trials: readonly Regraded[], { kept, unapplied }: ReturnType<typeof notRedone>): string[] {
  const changed = trials.filter(({ before, after }) => before.outcome !== after.outcome);
  const turns = groupBy(changed, ({ before, after }) => `from ${before.outcome} to ${after.outcome}`);
  const told = [...turns].map(
    ([turn, all]) => `${all.length} ${turn} (${listTasks([...new Set(all.map(({ task }) => task))])})`,
  );
  return [
    `Regraded ${plural(trials.length, "trial")} without running the agent. ${told.length > 0 ? `Changed: ${told.join("; ")}.` : "No outcome changed."}`,
    ...(unapplied.length > 0
      ? [
          `Could not apply ${listed(unapplied)}: the workspaces are gone. The outcomes do not reflect that, so run the suite again.`,
        ]
      : []),
    ...(kept.length > 0
      ? [`Could not redo ${listed(kept)} without the workspaces, so the original results are kept.`]
      : []),
  ];
}

/** Only trials that are graded in full, from the same library, may be compared with a fresh run of the task. */
export function regradedInfo(task: Task, header: Header, suite: Suite, inFull: boolean): TaskInfo {
  const sameLibrary = header.conditions.library?.fingerprint === suite.library?.fingerprint;
  const fingerprint =
    inFull && sameLibrary ? task.fingerprint : fingerprintOf([task.fingerprint, header.conditions.library, inFull]);
  return { ...taskInfoOf(task), fingerprint };
}

function listed(checks: readonly string[]): string {
  const more = checks.length - MOST_LISTED;
  const names = checks.slice(0, MOST_LISTED).map((name) => `\`${oneLine(name.replaceAll("`", "'"), 80)}\``);
  return `${checks.length === 1 ? "the check" : "the checks"} ${names.join("; ")}${more > 0 ? ` and ${more} more` : ""}`;
}
