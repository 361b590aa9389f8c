import { DIFFICULTIES } from "../../../decide/model.ts";
import { meanRate } from "../../../decide/stats/intervals.ts";
import { known, once } from "../../../lib/collections.ts";
import type { Slice, TaskRow } from "../model.ts";

/** Pass rates for parts of the suite. A part that is the whole suite says nothing new, and is left out. */
export function slicesOf(tasks: TaskRow[]): Slice[] {
  const where = (by: Slice["by"], name: string, test: Test): Slice => slice(by, name, tasks.filter(test));
  return [
    ...Object.entries(conditionsIn(tasks)).map(([name, test]) => where("conditions", name, test)),
    ...DIFFICULTIES.map((name) => where("difficulty", name, (task) => task.difficulty === name)),
    where("holdout", "open", (task) => !task.holdout),
    where("holdout", "holdout", (task) => task.holdout),
    ...byTag(tasks),
  ].filter((part) => part.tasks > 0 && part.tasks < tasks.length);
}

type Test = (task: TaskRow) => boolean;

/** Derived tasks are compared with the tasks that they derive from, since other tasks may be harder or easier. */
function conditionsIn(tasks: TaskRow[]): Record<string, Test> {
  const isDerived: Test = ({ rough, derivedFrom }) => rough && derivedFrom !== null;
  const twins = new Set(tasks.filter(isDerived).map(({ derivedFrom }) => derivedFrom));
  if (twins.size === 0) return { clean: (task) => !task.rough, rough: (task) => task.rough };
  return { clean: ({ id }) => twins.has(id), rough: isDerived, faults: (task) => task.rough && !isDerived(task) };
}

/** The largest first. */
function byTag(tasks: TaskRow[]): Slice[] {
  const tagged = new Map<string, TaskRow[]>();
  for (const task of tasks) for (const tag of new Set(task.tags)) once(tagged, tag, () => []).push(task);
  return [...tagged].map(([tag, members]) => slice("tag", tag, members)).sort((a, b) => b.tasks - a.tasks);
}

function slice(by: Slice["by"], name: string, members: TaskRow[]): Slice {
  const passRates = (members[0]?.cells ?? []).map((_, arm) =>
    meanRate(known(members.map(({ cells }) => cells[arm]?.sample))),
  );
  return { by, name, tasks: members.length, passRates };
}
