import { basename } from "node:path";
import * as z from "zod";
import { callsOf, isTool } from "../../agents/trajectory/calls.ts";
import { HELD, NO_STEPS, commonKeys, defineKind } from "../kind.ts";

export const skillCheck = defineKind({
  key: "skill",
  schema: z.strictObject({ skill: z.string().min(1).describe("The agent used this skill."), ...commonKeys }),
  needs: () => "trajectory",
  label: ({ skill }) => `uses the skill ${skill}`,
  test({ skill }, { trajectory }) {
    const calls = callsOf(trajectory);
    if (!calls) return NO_STEPS;
    const used = [...new Set(calls.flatMap((call) => call.skill ?? []))];
    if (used.some((name) => isTool(basename(skill), name))) return HELD;
    return { is: "missed", output: `The agent used ${used.length > 0 ? `only ${used.join(", ")}` : "no skill"}.` };
  },
});
