import * as z from "zod";
import { openObject } from "../../lib/input/open-object.ts";
import { patternSchema } from "./pattern.ts";

const dollars = z.number().min(0, "expected dollars for a million tokens, zero or more");

export const pricesSchema = z.record(
  z.string(),
  z.strictObject({
    input: dollars.describe("Dollars for a million input tokens."),
    cachedInput: dollars.optional().describe("For tokens read from the cache. By default, the input price."),
    output: dollars.describe("Dollars for a million output tokens."),
  }),
);

export type Prices = z.output<typeof pricesSchema>;

export const fallbackSchema = z
  .strictObject({
    tool: z.string().min(1).optional().describe("A call of this tool hands the task to a person."),
    matches: patternSchema.optional().describe("So does an answer that matches this regular expression."),
  })
  .refine(({ tool, matches }) => tool !== undefined || matches !== undefined, "expected tool, matches or both");

export type FallbackRule = z.output<typeof fallbackSchema>;

export const frictionSchema = openObject({
  kind: z.enum(["failed", "repeat", "refused"]),
  /** Its position in `events`. */
  event: z.int().min(0),
  /** The tool, or for a shell call the start of its command: `acme login`. */
  tool: z.string(),
  /** One short line, the same across trials for the same trouble. */
  message: z.string(),
});
