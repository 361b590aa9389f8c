import * as z from "zod";
import type { Evidence } from "../evidence.ts";
import { type CheckFinding, commonKeys, defineKind } from "../kind.ts";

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
  test: async (check, evidence) => (await judgeAll([check], evidence))[0]!,
});

/** A finding for each statement, from one question. The first carries what that cost. */
export async function judgeAll(
  checks: { judge: string; critical?: boolean }[],
  { judge, trajectory, diff, signal }: Evidence,
): Promise<CheckFinding[]> {
  const criteria = checks.map((check) => check.judge);
  const critical = [...checks.keys()].filter((index) => checks[index]!.critical);
  const { verdicts, costUsd, throttled } = await judge!({ criteria, critical, trajectory, diff, signal });
  return verdicts.map(({ holds, reason }, index) => ({
    is: holds === null ? "error" : holds ? "held" : "failed",
    output: reason,
    costUsd: index === 0 ? costUsd : 0,
    throttled,
  }));
}
