import * as z from "zod";
import { durationSchema, shareSchema } from "../lib/input/quantities.ts";

const shareOfCalls = shareSchema.refine((share) => share <= 1, "expected a share up to 100%");

export const faultSchema = z
  .strictObject({
    command: z
      .string()
      .regex(/^\w[\w.+-]*$/, "expected the name of a program, such as curl, without a path or arguments")
      .describe("The program that misbehaves when the agent calls it by name."),
    fail: shareOfCalls.optional().describe("The share of its calls that fail without running it."),
    exitCode: z.int().min(1).max(255).default(1).describe("What a failed call exits with."),
    message: z.string().optional().describe("What a failed call prints on standard error."),
    lag: durationSchema.optional().describe("How long a slow call waits before it runs."),
    lagRate: shareOfCalls.default(1).describe("The share of its calls that are slow."),
  })
  .refine(
    ({ fail, lag }) => fail !== undefined || lag !== undefined,
    "A fault needs `fail` (a share, such as 30%) or `lag` (a time, such as 2s).",
  );

export type Fault = z.output<typeof faultSchema>;
