import * as z from "zod";
import type { Evidence } from "./evidence.ts";

/** What a check looks at, cheapest first, which is the order of grading. `hidden` is copied in after `changes`. */
export const NEEDS = ["trajectory", "changes", "files", "shell", "judge"] as const;
export type Need = (typeof NEEDS)[number];

/** One kind of check. `key` is the key that marks it in a rubric. */
export interface CheckKind<Schema extends z.ZodType = z.ZodType> {
  key: string;
  schema: Schema;
  needs(check: z.output<Schema>): Need;
  /** A short form, for a check that has no `name`. */
  label(check: z.output<Schema>): string;
  test(check: z.output<Schema>, evidence: Evidence): CheckFinding | Promise<CheckFinding>;
}

export interface CheckFinding {
  /**
   * - `missed`: the agent did not do what it should, which a crash would explain.
   * - `violated`: it did what it should not.
   * - `failed`: one of those two, and the check cannot tell which.
   * - `unknown`: the agent did not tell what the check needs.
   * - `error`: the check itself could not finish.
   */
  is: "held" | "missed" | "violated" | "failed" | "unknown" | "error";
  output: string;
  /** What asking a model cost. */
  costUsd?: number | null;
  throttled?: boolean;
}

export const PASSED: CheckFinding = { is: "held", output: "" };

export const NO_STEPS: CheckFinding = {
  is: "unknown",
  output: "The agent reported no steps, so this check cannot pass. Have it list `steps` in its report.",
};

export const commonKeys = {
  name: z.string().min(1).optional().describe("How scorecards name this check."),
  critical: z
    .boolean()
    .default(false)
    .describe("One new failure of this check blocks the change, whatever the pass rate."),
  weight: z.number().positive().max(1000).default(1).describe("Its share of a trial's score, relative to the others."),
};

export function defineKind<Schema extends z.ZodType>(kind: CheckKind<Schema>): CheckKind<Schema> {
  return kind;
}
