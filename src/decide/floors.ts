import type { GateTask } from "./model.ts";
import type { Floor } from "./policy.ts";
import { exactPercent } from "./words.ts";

export function covers({ tag, difficulty }: Floor, task: Pick<GateTask, "tags" | "difficulty">): boolean {
  const tagged = tag === undefined || (task.tags?.includes(tag) ?? false);
  return tagged && (difficulty === undefined || difficulty === task.difficulty);
}

/** `tag api ≥ 90%`. It is a reason's `subject`, which an accepted regression is recognised by. */
export function floorName({ tag, difficulty, passRate }: Floor): string {
  const slice = [tag !== undefined && `tag ${tag}`, difficulty && `difficulty ${difficulty}`].filter(Boolean);
  return `${slice.join(", ") || "suite"} ≥ ${exactPercent(passRate)}`;
}

/** The tasks under a floor, within a sentence: "the hard tasks tagged `api`". */
export function floorTasks({ tag, difficulty }: Floor): string {
  if (tag === undefined && !difficulty) return "the suite";
  return `the ${difficulty ? `${difficulty} ` : ""}tasks${tag === undefined ? "" : ` tagged \`${tag}\``}`;
}
