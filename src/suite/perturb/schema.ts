import * as z from "zod";

const kindSchema = z.enum(["typos", "case", "layout", "missing", "reformat"]);
const kindsSchema = z.array(kindSchema).min(1);

const settingsSchema = z.strictObject({
  kinds: kindsSchema.describe("Each kind gives a task of its own"),
  variants: z.number().int().min(1).max(20).optional().describe("Tasks for each kind. Default: 1"),
  seed: z.number().int().optional().describe("Another number gives other changes"),
  rate: z.number().gt(0).max(1).optional().describe("The share of words that get a typo. Default: 0.1"),
  fields: z.array(z.string().min(1)).min(1).optional().describe("The only fields to leave out or reformat"),
  keep: z.array(z.string().min(1)).optional().describe("Text that must stay as it is"),
});

export const perturbSchema = z
  .union([kindsSchema, settingsSchema])
  .transform((value): Perturb => (Array.isArray(value) ? { kinds: value } : value))
  .describe("Derives perturbed tasks from this one: the same rubric, and a prompt as people really send it");

export type Perturb = z.output<typeof settingsSchema>;
export type PerturbKind = z.output<typeof kindSchema>;
