import * as z from "zod";
import { commonKeys, defineKind } from "../kind.ts";

export const judgeCheck = defineKind({
  key: "judge",
  schema: z.strictObject({
    judge: z
      .string()
      .regex(/\S/, "expected a statement")
      .describe("A statement that the suite's judge must find true."),
    ...commonKeys,
  }),
  needs: () => "judge",
  label: ({ judge }) => judge,
  async test(check, { judge, trajectory, diff, signal }) {
    const { holds, reason, costUsd, throttled } = await judge!({ criterion: check.judge, trajectory, diff, signal });
    return { is: holds === null ? "error" : holds ? "held" : "failed", output: reason, costUsd, throttled };
  },
});
