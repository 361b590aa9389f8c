import * as z from "zod";
import type { Check } from "../../grading/schema.ts";
import { isObject } from "../../lib/input/json.ts";
import { type SuitePart, checkPart, parsePart } from "../parse.ts";
import type { Problem } from "../problems.ts";
import { type RawTask, taskSchema } from "../task-schema.ts";
import { placeholdersIn } from "./placeholders.ts";

/** With a dataset, the checks stay as they were written, since a placeholder may stand for a value of any type. */
export function parseTask(written: unknown, part: SuitePart): RawTask {
  const { prompt, turns = [], ...task } = parseKeys(written, part);
  const [first, ...later] = [prompt, turns].flat();
  return {
    ...task,
    prompt: first!,
    ...(later.length > 0 && { turns: later }),
    ...(Array.isArray(prompt) && { isList: true }),
  };
}

function parseKeys(written: unknown, part: SuitePart): z.output<typeof taskSchema> {
  if (!isObject(written) || written["dataset"] == null) return parsePart(taskSchema, written, part);
  checkPart(taskSchema, written, part, waitsForCell);
  return parsePart(taskSchema.extend({ rubric: z.array(z.custom<Check>()) }), written, part);
}

function waitsForCell({ path, input, known }: Problem): boolean {
  return (
    path[0] === "rubric" && path.length > 2 && !known && typeof input === "string" && placeholdersIn(input).length > 0
  );
}
