import * as z from "zod";
import { messageOf } from "../../lib/input/errors.ts";
import { openObject } from "../../lib/input/open-object.ts";
import { compilePattern } from "./pattern-syntax.ts";

export const patternSchema = z
  .string()
  .min(1)
  .superRefine((input, context) => {
    try {
      compilePattern(input);
    } catch (error) {
      const message = `expected a regular expression (${messageOf(error).split(": ").at(-1)})`;
      context.addIssue({ code: "custom", input, message });
    }
  });

const dollars = z.number().min(0, "expected dollars per million tokens, zero or more");

export const pricesSchema = z.record(
  z.string(),
  z.strictObject({
    input: dollars.describe("Dollars per million input tokens."),
    cachedInput: dollars.optional().describe("For tokens read from the cache. By default, the input price."),
    output: dollars.describe("Dollars per million output tokens."),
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
