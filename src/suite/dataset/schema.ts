import * as z from "zod";

const column = z.string().min(1);
const rows = z.number().int().min(1);

const sampleSchema = z
  .strictObject({
    size: rows.optional().describe("Rows in all, shared among the tags in proportion"),
    perTag: rows.optional().describe("Rows for each tag"),
    tags: z.array(z.string()).min(1).optional().describe("Only rows with one of these tags"),
    seed: z.number().int().optional().describe("Another number draws other rows"),
  })
  .refine(({ size, perTag }) => size === undefined || perTag === undefined, "expected size or perTag, not both");

const settingsSchema = z.strictObject({
  file: z.string().min(1).describe("A CSV, TSV, JSON or JSON Lines file, from the suite file's folder"),
  id: column.optional().describe("The column that names each row. Default: `id`, or else a hash of the row"),
  tags: column.optional().describe("The column with each row's tags. Default: `tags`, where there is one"),
  difficulty: column.optional().describe("The column with easy, medium or hard. Default: `difficulty`"),
  sample: z.union([rows, sampleSchema]).optional().describe("Use only some rows, the same ones every time"),
});

export const datasetSchema = z
  .union([z.string().min(1), settingsSchema])
  .transform((value): Dataset => (typeof value === "string" ? { file: value } : value))
  .describe(
    "Makes a task of each row of a file. In the prompt and the rubric, {{column}} is replaced by the row's value",
  );

export type Dataset = z.output<typeof settingsSchema>;
