import * as z from "zod";
import { durationSchema, shareSchema } from "../input/quantities.ts";
import { DIFFICULTIES } from "./model.ts";
import type { PolicyInput } from "./policy-input.ts";

const floorSchema = z.strictObject({
  passRate: shareSchema.pipe(z.number().max(1)),
  tag: z.string().optional(),
  difficulty: z.enum(DIFFICULTIES).optional(),
});

const increase = shareSchema.optional();

/** The keys under a suite's `gate` that steer the verdict. */
export const policySchema = z.strictObject({
  alpha: z.number().gt(0).max(0.5).default(0.05),
  drop: shareSchema.pipe(z.number().min(0.1).max(1)).default(0.95),
  confirm: z.boolean().default(true),
  trials: z.int().min(1).max(10_000).default(5),
  floors: z.array(floorSchema).default([]),
  maxIncrease: z
    .strictObject({
      costUsd: increase,
      tokens: increase,
      seconds: increase,
      steps: increase,
      friction: increase,
      fallback: increase,
    })
    .default({}),
  budget: z
    .strictObject({
      costUsd: z.number().positive().optional(),
      trials: z.int().positive().optional(),
      time: durationSchema.optional(),
    })
    .default({}),
});

/** Stops compiling if the hand-written `PolicyInput` and the schema ever part. */
export type PolicyInputFits = [Fits<PolicyInput, Written>, Fits<Written, PolicyInput>];
type Written = z.input<typeof policySchema>;
type Fits<Type extends Wanted & Record<Exclude<keyof Type, keyof Wanted>, never>, Wanted> = Type;

/** With defaults filled in, shares as numbers and `budget.time` in milliseconds. */
export type Policy = z.output<typeof policySchema>;
export type Floor = Policy["floors"][number];
