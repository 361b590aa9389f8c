import { skillOfTags } from "../../../lib/text/skill-tag.ts";
import type { TaskRow } from "../../scorecard/model.ts";
import { skillOf } from "../../scorecard/wording/skills.ts";
import { tasksInOrder } from "./report-data.ts";

/** What a task can be filtered by, beside its name. */
export const FACETS: Record<string, (task: TaskRow) => (string | null)[]> = {
  status: ({ status }) => [status],
  outcome: ({ cells }) => [
    cells.some(({ passed, trials }) => passed < trials) ? "has a failed trial" : "no failed trial",
    cells.some(({ errors }) => errors > 0) ? "has an error" : null,
  ],
  skill: (task) => [skillOf(task) ?? null],
  tag: ({ tags }) => tags.filter((tag) => skillOfTags([tag]) === undefined),
  difficulty: ({ difficulty }) => [difficulty],
};

/** By facet, and under `name` a part of the task's name. */
export type Filters = Record<string, string>;

export const FILTER_KEYS = ["name", ...Object.keys(FACETS)];

export function matchingTasks({ name = "", ...chosen }: Filters): TaskRow[] {
  return tasksInOrder.filter(
    (task) =>
      task.id.toLowerCase().includes(name.trim().toLowerCase()) &&
      Object.entries(chosen).every(([facet, value]) => FACETS[facet]?.(task).includes(value)),
  );
}
