import { groupBy, known } from "../../collections/lists.ts";
import { DIFFICULTIES } from "../../decide/model.ts";
import { meanRate } from "../../stats/intervals.ts";
import type { Slice, TaskRow } from "../model.ts";

/** Pass rates for parts of the suite. A part that is the whole suite says nothing new, and is left out. */
export function slicesOf(tasks: TaskRow[]): Slice[] {
  const tagged = groupBy(
    tasks.flatMap((task) => [...new Set(task.tags)].map((tag) => ({ tag, task }))),
    ({ tag }) => tag,
  );
  const slices = [
    ...cleanAndRough(tasks),
    ...DIFFICULTIES.map((name) =>
      slice(
        "difficulty",
        name,
        tasks.filter((task) => task.difficulty === name),
      ),
    ),
    slice(
      "holdout",
      "open",
      tasks.filter((task) => !task.holdout),
    ),
    slice(
      "holdout",
      "holdout",
      tasks.filter((task) => task.holdout),
    ),
    ...[...tagged]
      .toSorted(([, a], [, b]) => b.length - a.length)
      .map(([tag, members]) =>
        slice(
          "tag",
          tag,
          members.map(({ task }) => task),
        ),
      ),
  ];
  return slices.filter((part) => part.tasks > 0 && part.tasks < tasks.length);
}

/** Derived tasks stand against their own clean twins, since other tasks may be harder or easier. */
function cleanAndRough(tasks: TaskRow[]): Slice[] {
  const rough = tasks.filter((task) => task.rough);
  if (rough.length === 0) return [];
  const derived = rough.filter(({ derivedFrom }) => derivedFrom !== null);
  if (derived.length === 0) {
    return [
      slice(
        "conditions",
        "clean",
        tasks.filter((task) => !task.rough),
      ),
      slice("conditions", "rough", rough),
    ];
  }
  const twins = new Set(derived.map(({ derivedFrom }) => derivedFrom));
  return [
    slice(
      "conditions",
      "clean",
      tasks.filter(({ id }) => twins.has(id)),
    ),
    slice("conditions", "rough", derived),
    slice(
      "conditions",
      "faults",
      rough.filter(({ derivedFrom }) => derivedFrom === null),
    ),
  ];
}

function slice(by: Slice["by"], name: string, members: TaskRow[]): Slice {
  const passRates = (members[0]?.cells ?? []).map((_, arm) =>
    meanRate(known(members.map(({ cells }) => cells[arm]?.sample))),
  );
  return { by, name, tasks: members.length, passRates };
}
