import type { GateTask } from "./model.ts";
import type { Floor } from "./policy.ts";
import { exactPercent } from "./reasons/text.ts";

export function covers({ tag, difficulty }: Floor, task: Pick<GateTask, "tags" | "difficulty">): boolean {
  const tagged = tag === undefined || (task.tags?.includes(tag) ?? false);
  return tagged && (difficulty === undefined || difficulty === task.difficulty);
}

/** A mean that is just at the floor may come out a last digit under it. */
export function meets({ passRate }: Floor, rate: number): boolean {
  return rate >= passRate - 1e-9;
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
