import * as z from "zod";
import { differenceSchema } from "../gateway/replay/difference-schema.ts";
import { openObject } from "../lib/input/open-object.ts";

/** A piece of the change that reached the agent in tasks that got worse. It is not proof of the cause. */
const seenChangeSchema = openObject({
  tasks: z.array(z.string()),
  /**
   * Replay's first difference; a file that a failing trial read, or only a passing one; the agent's instructions;
   * another hunk in the file of replay's first difference, which the agent may not have seen.
   */
  how: z.enum(["replay", "read", "read-on-base", "instructions", "same-file"]),
  /** For `replay`. */
  step: differenceSchema.shape.step.optional(),
  part: differenceSchema.shape.part.optional(),
  /** Unset where no hunk has the text that differed. */
  file: z.string().optional(),
  /** In the new file. Unset where the change deletes it. */
  line: z.int().min(1).optional(),
  /** Lines that start with `-` or `+`. */
  diff: z.string(),
});

/** Passing trials of the candidate edited what checks them, and none of the base's did. */
const testEditSchema = openObject({
  task: z.string(),
  /** Empty for a holdout task. */
  files: z.array(z.string()),
  trials: z.int().min(1),
  baseTrials: z.int().min(0),
});

/** What a gate adds to `ending.json` to help a reader to the cause. No holdout task is in `seen`. */
export const explanationSchema = z.object({
  seen: z.array(seenChangeSchema).catch([]),
  testEdits: z.array(testEditSchema).catch([]),
});

export type Explanation = z.output<typeof explanationSchema>;
export type SeenChange = z.output<typeof seenChangeSchema>;
export type TestEdit = z.output<typeof testEditSchema>;
