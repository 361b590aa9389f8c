import { posix } from "node:path";
import { InputError, type Place } from "../lib/input/errors.ts";
import { isWithin } from "../lib/input/paths.ts";
import { pathsNamedBy } from "./arm.ts";
import { follow } from "./links.ts";
import type { Treatment } from "./model.ts";

/** One of the folders of answers that a task names, in the suite's own repository. */
export interface TaskFolder {
  key: "hidden" | "solution";
  /** From the root. */
  path: string;
  /** The files elsewhere that its links lead to. */
  linked: string[];
  place: Place;
}

/** Where a skill keeps its own tests, which are not part of what it teaches. */
const TEST_FOLDER = /(^|\/)(evals?|evaluations?|tests?)(\/|$)/;

/** The real paths of what any treatment hands to its agent. */
export function handedToAgents(root: string, treatments: Record<string, Treatment>): string[] {
  return Object.values(treatments)
    .flatMap(pathsNamedBy)
    .map((path) => follow(root, path).target ?? path);
}

/** Answers are left out of every arm, so a change to one that is also part of a skill would go untested. */
export function refuseAnswersInSkills(folders: TaskFolder[], handed: string[], suitePath: string): void {
  for (const { key, path, place } of folders) {
    const overlaps = (skill: string): boolean =>
      isWithin(path, skill) ||
      (isWithin(skill, path) && !isWithin(skill, suitePath) && !TEST_FOLDER.test(posix.relative(skill, path)));
    const skill = handed.find(overlaps);
    if (skill === undefined) continue;
    throw new InputError(
      `\`${key}\` (${path}) overlaps ${skill}, which the agent is given. The agent would either see the answer or ` +
        "lose those files. Copy them beside the suite and name the copy, or keep them in the skill's evals/ folder.",
      place,
    );
  }
}

/** What `hidden` and `solution` link to beside the suite gives answers away as they do. Elsewhere it is the product. */
export function linkedAnswers(folders: TaskFolder[], handed: string[], suitePath: string): string[] {
  const home = posix.dirname(suitePath);
  const linked = home === "." ? [] : folders.flatMap((folder) => folder.linked);
  return [...new Set(linked)].filter((file) => isWithin(home, file) && !handed.some((path) => isWithin(path, file)));
}
