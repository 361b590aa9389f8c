import * as z from "zod";
import { checkSchema } from "../grading/schema.ts";
import { isObject } from "../lib/input/json.ts";
import { taskSchema } from "./task-schema.ts";

export const defaultsSchema = taskSchema
  .omit({ id: true, prompt: true, dataset: true })
  .extend({ rubric: z.array(checkSchema).describe("Checks that are added to every task's.") })
  .partial()
  .describe(
    "Task keys for every task. Its rubric, tags, faults and mocks are added to theirs, and its env and services merged.",
  );

const ADDED = ["rubric", "tags", "faults", "mocks"];
const MERGED = ["env", "services"];

/** A task as written, with the suite's `defaults` as written. Its own items come first, so errors keep their places. */
export function withDefaults(task: unknown, defaults: unknown): unknown {
  if (!isObject(task) || !isObject(defaults)) return task;
  const filled = Object.entries(defaults).map(([key, usual]) => {
    const own = task[key];
    if (own == null) return [key, usual];
    if (ADDED.includes(key)) return [key, [...new Set([own, usual ?? []].flat())]];
    return [key, MERGED.includes(key) && isObject(own) && isObject(usual) ? { ...usual, ...own } : own];
  });
  return { ...task, ...Object.fromEntries(filled) };
}
