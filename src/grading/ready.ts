import { InputError, type Place } from "../lib/input/errors.ts";
import type { Check } from "./schema.ts";

/** Finds the mistakes that take a heavy library to see, so that it is loaded only for rubrics which need it. */
export async function refuseBadRubrics(tasks: { id: string; rubric: Check[]; place: Place }[]): Promise<void> {
  for (const { id, rubric, place } of tasks) {
    for (const check of rubric) {
      if (!("answer" in check && check.answer.schema)) continue;
      const { compileSchema } = await import("./json-schema.ts");
      try {
        compileSchema(check.answer.schema);
      } catch (error) {
        throw error instanceof InputError ? new InputError(`in task "${id}": ${error.problem}`, place) : error;
      }
    }
  }
}
