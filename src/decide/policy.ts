import * as z from "zod";
import { recordOf } from "../lib/collections.ts";
import { durationSchema, shareSchema } from "../lib/input/quantities.ts";
import { METRICS } from "./metrics.ts";
import { DIFFICULTIES } from "./model.ts";
import type { PolicyInput } from "./policy-input.ts";

const floorSchema = z.strictObject({
  passRate: shareSchema.pipe(z.number().max(1)),
  tag: z.string().optional(),
  difficulty: z.enum(DIFFICULTIES).optional(),
});

const [, percentSchema] = shareSchema.options;
/** A bare 25 has lost its percent sign, and as 2500% it would never block. */
const increase = z
  .union([z.number().min(0).lt(5, "expected a share such as 25% or 0.25: add the percent sign"), percentSchema])
  .optional();

/** The keys under a suite's `gate` that steer the verdict. */
export const policySchema = z.strictObject({
  alpha: z
    .number()
    .gt(0)
    .max(0.5)
    .default(0.05)
    .describe("The highest acceptable chance that one run blocks a harmless change."),
  drop: shareSchema
    .pipe(z.number().min(0.1).max(1))
    .optional()
    .describe(
      "The one drop to look for, as a share of a task's pass rate. The default looks for drops of half or more. 0.95 costs least.",
    ),
  confirm: z
    .boolean()
    .default(true)
    .describe("False never runs the base, and compares `trials` per task with the stored baseline."),
  trials: z
    .int()
    .min(1)
    .max(10_000)
    .default(5)
    .describe("Trials per task for `run`, and for a gate with `confirm: false`."),
  floors: z
    .array(floorSchema)
    .default([])
    .describe("Pass rates that the suite, a tag or a difficulty must not fall under."),
  maxIncrease: z
    .strictObject({ ...recordOf(METRICS, () => increase), p95Seconds: increase })
    .default({})
    .describe(
      "How much more than the base the tasks may use in total. `p95Seconds` limits the 95th percentile of time.",
    ),
  budget: z
    .strictObject({
      costUsd: z.number().positive().optional(),
      trials: z.int().positive().optional(),
      time: durationSchema.optional(),
    })
    .default({})
    .describe("What one run may spend. Running out is inconclusive."),
});

/** Stops compiling if the hand-written `PolicyInput` and the schema ever differ. */
export type PolicyInputFits = [Fits<PolicyInput, Written>, Fits<Written, PolicyInput>];
type Written = z.input<typeof policySchema>;
type Fits<Type extends Wanted & Record<Exclude<keyof Type, keyof Wanted>, never>, Wanted> = Type;

/** With defaults filled in, shares as numbers and `budget.time` in milliseconds. */
export type Policy = z.output<typeof policySchema>;
export type Floor = Policy["floors"][number];

export type Budget = Policy["budget"];

export function hasBudget(budget: Budget): boolean {
  return Object.values(budget).some(Boolean);
}
