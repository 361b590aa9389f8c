import * as z from "zod";
import { openObject } from "../../lib/input/open-object.ts";

export const PART_KINDS = ["settings", "system", "tool", "message", "judge"] as const;
export type PartKind = (typeof PART_KINDS)[number];

/** The first thing that a model would have seen differently. */
export const differenceSchema = openObject({
  /** Tool calls that the model had made by then. At 0 it is in the first request. */
  step: z.int().min(0),
  /** Where in the request. `judge` is the judge's evidence, and `end` a request that only one of the two runs made. */
  part: z.enum([...PART_KINDS, "end"]),
  /** The lines that differ. One is empty where lines were only added or removed. */
  before: z.string(),
  after: z.string(),
});

export type Difference = z.output<typeof differenceSchema>;
