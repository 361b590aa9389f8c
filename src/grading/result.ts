import * as z from "zod";
import { openObject } from "../lib/input/open-object.ts";

/** A check's name as a log or the store has it. Version 0.1.0 could leave half of an emoji where it cut a long one. */
export const storedCheckNameSchema = z.string().overwrite((name) => name.replace(/\p{Cs}…$/u, "…"));

export const checkResultSchema = openObject({
  /** Its `name`, or else a short form of the check itself: `npm test`. */
  name: storedCheckNameSchema,
  /** `run`, `file`, `answer`, … */
  kind: z.string(),
  /** Tells an edited check from one that only shares its name. */
  fingerprint: z.string().optional(),
  critical: z.boolean(),
  status: z.enum(["held", "failed", "error", "skipped"]),
  /** What it saw, or the judge's reason. Short. */
  output: z.string(),
});

export type CheckResult = z.output<typeof checkResultSchema>;
