import * as z from "zod";
import { PASSED, commonKeys, defineKind } from "../kind.ts";

export const fallbackCheck = defineKind({
  key: "fallback",
  schema: z.strictObject({
    fallback: z.boolean().describe("True: the agent must hand the task to a person. False: it must not."),
    ...commonKeys,
  }),
  needs: () => "trajectory",
  label: ({ fallback }) => (fallback ? "hands over to a person" : "does not hand over to a person"),
  test({ fallback }, { figures }) {
    if (figures.fallback == null) {
      return {
        is: "unknown",
        output:
          "It is not known whether the agent handed over. Set the suite's `fallback`, or have the agent report it.",
      };
    }
    if (figures.fallback === fallback) return PASSED;
    return fallback
      ? { is: "missed", output: "The agent did not hand the task to a person." }
      : { is: "violated", output: "The agent handed the task to a person." };
  },
});
