import { isTool } from "../agents/trajectory/calls.ts";
import { covers } from "../decide/floors.ts";
import { InputError } from "../lib/input/errors.ts";
import { suggest } from "../lib/input/names.ts";
import { skillTag } from "../lib/text/skill-tag.ts";
import type { Suite, Task } from "./model.ts";

/** `--task` and `--tag`. */
export interface Selection {
  task?: string[];
  tag?: string[];
}

/** The suite with only the tasks that have one of the ids, if any is given, and one of the tags, if any is given. */
export function selectTasks(suite: Suite, { task: ids = [], tag: tags = [] }: Selection): Suite {
  if (ids.length + tags.length === 0) return suite;
  const tasks = suite.tasks.filter(
    (task) =>
      (ids.length === 0 || ids.some((id) => hasId(task, id))) &&
      (tags.length === 0 || tags.some((tag) => hasTag(task, tag))),
  );
  if (tasks.length === suite.tasks.length) return suite;
  const floors = suite.policy.floors.filter((floor) => tasks.some((task) => covers(floor, task)));
  const warning = "Only the tasks that --task and --tag select were run. This says nothing about the others.";
  return { ...suite, tasks, policy: { ...suite.policy, floors }, warnings: [...suite.warnings, warning] };
}

/** A misspelt id or tag would silently leave its tasks untested. */
export function refuseEmptySelection(suite: Suite, selection: Selection): void {
  const { tasks } = suite;
  const id = selection.task?.find((each) => !tasks.some((task) => hasId(task, each)));
  if (id !== undefined)
    throw new InputError(
      `--task: no task "${id}". ${suggest(
        id,
        tasks.map((task) => task.id),
      )}`,
    );
  const tag = selection.tag?.find((each) => !tasks.some((task) => hasTag(task, each)));
  if (tag !== undefined) {
    throw new InputError(
      `--tag: no task has the tag "${tag}". ${suggest(tag, [...new Set(tasks.flatMap(({ tags }) => tags))])}`,
    );
  }
  if (selectTasks(suite, selection).tasks.length === 0)
    throw new InputError("no task matches both --task and --tag. Drop one.");
}

function hasId({ id, derivedFrom }: Task, wanted: string): boolean {
  return id === wanted || derivedFrom === wanted || (wanted.includes("*") && isTool(wanted, id));
}

function hasTag({ tags }: Task, wanted: string): boolean {
  return tags.includes(wanted) || tags.includes(skillTag(wanted));
}
