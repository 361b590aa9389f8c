import * as z from "zod";
import { fingerprintOf } from "../input/hash.ts";
import { answerCheck } from "./checks/answer.ts";
import { fallbackCheck } from "./checks/fallback.ts";
import { fileCheck } from "./checks/file.ts";
import { judgeCheck } from "./checks/judge.ts";
import { maxCheck } from "./checks/max.ts";
import { runCheck } from "./checks/run.ts";
import { skillCheck } from "./checks/skill.ts";
import { toolCheck } from "./checks/tool.ts";
import type { Kind } from "./kind.ts";

const KINDS = [runCheck, fileCheck, answerCheck, toolCheck, skillCheck, maxCheck, fallbackCheck, judgeCheck];

const LONGEST_LABEL = 160;

const fingerprints = new WeakMap<Check, string>();

export const checkSchema = z.union(KINDS.map(({ schema }) => schema));

export type Check = z.output<typeof checkSchema>;

export function kindOf(check: Check): Kind {
  return KINDS.find(({ key }) => key in check)!;
}

/** Of what the check tests, so renaming it changes nothing. */
export function fingerprintOfCheck(check: Check): string {
  if (!fingerprints.has(check)) {
    fingerprints.set(check, fingerprintOf({ ...check, name: undefined, critical: undefined }).slice(0, 8));
  }
  return fingerprints.get(check)!;
}

/** Its `name`, or else the check itself on one short line. Stored breaches are known by it. */
export function nameOf(check: Check): string {
  if (check.name !== undefined) return check.name;
  const label = kindOf(check).label(check).replaceAll(/\s+/g, " ").trim();
  return label.length > LONGEST_LABEL ? `${label.slice(0, LONGEST_LABEL - 1)}…` : label;
}
