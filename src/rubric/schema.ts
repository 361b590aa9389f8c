import * as z from "zod";

const common = { name: z.string().min(1).optional(), critical: z.boolean().default(false) };
const text = z.string().min(1);
const texts = z.union([text, z.array(text).min(1)]);
const limit = z.number().min(0).optional();

export const checkSchema = z.union([
  z.strictObject({ run: text, ...common }),
  z.strictObject({
    file: text,
    contains: texts.optional(),
    lacks: texts.optional(),
    matches: texts.optional(),
    absent: z.boolean().optional(),
    unchanged: z.boolean().optional(),
    ...common,
  }),
  z.strictObject({
    answer: z.strictObject({
      equals: z.string().optional(),
      contains: texts.optional(),
      lacks: texts.optional(),
      matches: texts.optional(),
      schema: z.record(z.string(), z.unknown()).optional(),
    }),
    ...common,
  }),
  z.strictObject({
    tool: z.strictObject({
      called: text.optional(),
      never: texts.optional(),
      order: z.array(text).optional(),
      input: z.union([text, z.record(z.string(), z.unknown())]).optional(),
      min: limit,
      max: limit,
    }),
    ...common,
  }),
  z.strictObject({ skill: text, ...common }),
  z.strictObject({
    max: z.strictObject({ tokens: limit, steps: limit, costUsd: limit, seconds: limit, friction: limit }),
    ...common,
  }),
  z.strictObject({ judge: text, ...common }),
  z.strictObject({ fallback: z.boolean(), ...common }),
]);

export type Check = z.output<typeof checkSchema>;
