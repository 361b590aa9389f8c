import * as z from "zod";
import { sumIfKnown } from "../../decide/stats/sums.ts";
import { InputError } from "../../lib/input/errors.ts";
import type { TrialReport } from "../model.ts";

/** A figure that another tool may leave out, or write as something other than a count. */
export const figure = z.number().min(0).nullable().catch(null);

export function parseAs<T>(schema: z.ZodType<T>, data: unknown, tool: string, file: string): T {
  const result = schema.safeParse(data);
  if (result.success) return result.data;
  const where = result.error.issues[0]?.path.join(".") || "the top level";
  throw new InputError(`this is not what ${tool} writes: ${where} is missing or wrong. Export it again.`, { file });
}

export function tokenFigures(input: number | null, cached: number | null, output: number | null): Partial<TrialReport> {
  const tokens = sumIfKnown([input, output]);
  return { inputTokens: input, cachedTokens: cached, outputTokens: output, tokens };
}

/** For tools that write 0 where they did not count. No request to a model is empty. */
export function countedTokens(
  input: number | null,
  cached: number | null,
  output: number | null,
): Partial<TrialReport> {
  return input || cached ? tokenFigures(input, cached, output) : tokenFigures(null, null, output || null);
}
