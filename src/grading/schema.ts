import * as z from "zod";
import { InputError, type Place } from "../lib/input/errors.ts";
import { clip } from "../lib/text/cut.ts";
import { answerCheck } from "./checks/answer.ts";
import { fallbackCheck } from "./checks/fallback.ts";
import { fileCheck } from "./checks/file.ts";
import { judgeCheck } from "./checks/judge.ts";
import { maxCheck } from "./checks/max.ts";
import { runCheck } from "./checks/run.ts";
import { skillCheck } from "./checks/skill.ts";
import { toolCheck } from "./checks/tool.ts";
import type { CheckKind, Need } from "./kind.ts";

const KINDS = [runCheck, fileCheck, answerCheck, toolCheck, skillCheck, maxCheck, fallbackCheck, judgeCheck];

const LONGEST_LABEL = 160;

export const checkSchema = z.union(KINDS.map(({ schema }) => schema));

export type Check = z.output<typeof checkSchema>;

export function kindOf(check: Check): CheckKind {
  return KINDS.find(({ key }) => key in check)!;
}

export function needOf(check: Check): Need {
  return kindOf(check).needs(check);
}

/** It cannot be applied to a saved transcript or a live trace. */
export function needsWorkspace(check: Check): boolean {
  return needOf(check) !== "trajectory" && needOf(check) !== "judge";
}

/** Its `name`, or else the check itself on one short line. Stored breaches are known by it. */
export function nameOf(check: Check): string {
  if (check.name !== undefined) return check.name;
  return clip(kindOf(check).label(check).replaceAll(/\s+/g, " ").trim(), LONGEST_LABEL);
}

/** Finds the mistakes that take a heavy library to see, so that it is loaded only for rubrics which need it. */
export async function refuseBadRubrics(tasks: { id: string; rubric: Check[]; place: Place }[]): Promise<void> {
  for (const { id, rubric, place } of tasks) {
    for (const check of rubric) {
      if (!("answer" in check && check.answer.schema)) continue;
      const { compileSchema } = await import("./json-schema.ts");
      try {
        compileSchema(check.answer.schema);
      } catch (error) {
        throw error instanceof InputError ? new InputError(`in task "${id}": ${error.problem}`, place) : error;
      }
    }
  }
}
