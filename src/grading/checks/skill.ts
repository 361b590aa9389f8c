import { basename } from "node:path";
import * as z from "zod";
import { callsOf, isTool } from "../../agents/trajectory/calls.ts";
import type { ToolCall } from "../../agents/trajectory/model.ts";
import { PASSED, NO_STEPS, commonKeys, defineKind } from "../kind.ts";
import { listOf, oneOrMore } from "../text.ts";

const skillName = z.string().min(1);

export const skillCheck = defineKind({
  key: "skill",
  schema: z.strictObject({
    skill: z
      .union([
        skillName,
        z.strictObject({ never: oneOrMore(skillName).describe("It did not use this skill, or any of these.") }),
      ])
      .describe("The agent used this skill."),
    ...commonKeys,
  }),
  needs: () => "trajectory",
  label: ({ skill }) =>
    typeof skill === "string" ? `uses the skill ${skill}` : `never uses the skill ${listOf(skill.never).join(" or ")}`,
  test({ skill }, { trajectory }) {
    const calls = callsOf(trajectory);
    if (!calls) return NO_STEPS;
    const used = [...new Set(calls.flatMap((call) => call.skills ?? []))];
    if (typeof skill !== "string") {
      const forbidden = used.find((name) => listOf(skill.never).some((never) => isSkill(never, name)));
      return forbidden === undefined ? PASSED : { is: "violated", output: `The agent used ${forbidden}.` };
    }
    if (used.some((name) => isSkill(skill, name))) return PASSED;
    return { is: "missed", output: `The agent used ${used.length > 0 ? `only ${used.join(", ")}` : "no skill"}.` };
  },
});

/** A check may give the skill's path or a pattern, and may leave out the `plugin:` before a plugin's skill. */
export function isSkill(written: string, name: string): boolean {
  return [name, name.slice(name.indexOf(":") + 1)].some((each) => isTool(basename(written), each));
}

/** The skills that a check asks for or forbids. */
export function skillsNamedBy(check: object): string[] {
  const { skill } = check as Partial<z.output<typeof skillCheck.schema>>;
  return listOf(typeof skill === "object" ? skill.never : skill);
}

/** Whether a rubric of only `skill` checks has the same outcome whatever the agent does after these calls. */
export function decidedBySkills(rubric: { critical: boolean }[], calls: ToolCall[]): boolean {
  const used = calls.flatMap((call) => call.skills ?? []);
  const isUsed = (check: object): boolean =>
    skillsNamedBy(check).some((skill) => used.some((name) => isSkill(skill, name)));
  const forbidding = rubric.filter((check) => "skill" in check && typeof check.skill === "object");
  if (!rubric.every((check) => "skill" in check)) return false;
  // After one check has failed, a critical one could still be breached, or be passed.
  return rubric.every(isUsed) || (forbidding.some(isUsed) && rubric.every((check) => !check.critical || isUsed(check)));
}
