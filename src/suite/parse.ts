import type * as z from "zod";
import { InputError, formatPlace } from "../lib/input/errors.ts";
import { isObject } from "../lib/input/json.ts";
import { type Problem, describe, problemsOf, recordKnownKeys } from "./problems.ts";
import type { YamlPath, YamlFile } from "./yaml.ts";

const MOST_SHOWN = 5;

/** A part of a YAML file. */
export interface SuitePart {
  file: YamlFile;
  path: YamlPath;
  /** For messages: `task "greet"`. */
  label: string;
}

/** Checks a part of a suite against its schema. It corrects `value` in place where YAML misread what was meant. */
export function parsePart<Schema extends z.ZodType>(schema: Schema, value: unknown, part: SuitePart): z.output<Schema> {
  return checkPart(schema, value, part, () => false)!;
}

/** The same, but returns undefined where the only problems are excused. */
export function checkPart<Schema extends z.ZodType>(
  schema: Schema,
  value: unknown,
  part: SuitePart,
  isExcused: (problem: Problem) => boolean,
): z.output<Schema> | undefined {
  for (;;) {
    const result = schema.safeParse(value, { jitless: true, reportInput: true, error: recordKnownKeys });
    if (result.success) return result.data;
    const problems = problemsOf(result.error.issues).filter((problem) => !isExcused(problem));
    if (problems.length === 0) return undefined;
    if (problems.filter((problem) => correctValue(value, problem, part)).length === 0) throw errorOf(problems, part);
  }
}

export function refuse(part: SuitePart, path: YamlPath, problem: string): InputError {
  return new InputError(problem, part.file.placeOf([...part.path, ...path]));
}

/** `id: 007` means the text that was typed, and a key with nothing after it means no key. */
function correctValue(root: unknown, { path, expected }: Problem, part: SuitePart): boolean {
  const key = path.at(-1);
  const holder = path.slice(0, -1).reduce<unknown>((value, step) => Object(value)[step], root);
  if (key === undefined || expected === undefined || typeof holder !== "object" || holder === null) return false;
  const value: unknown = Reflect.get(holder, key);
  if (value === null && isObject(holder)) return Reflect.deleteProperty(holder, key);
  if (!expected.includes("string") || (typeof value !== "number" && typeof value !== "boolean")) return false;
  return Reflect.set(holder, key, part.file.spellingOf([...part.path, ...path]) ?? String(value));
}

function errorOf(problems: Problem[], part: SuitePart): InputError {
  const [first, ...others] = problems
    .slice(0, MOST_SHOWN)
    .map((problem) => refuse(part, problem.path, describe(problem, part.label)));
  const lines = [first!.problem, ...others.map(({ problem, place }) => `${formatPlace(place!)}  ${problem}`)];
  return new InputError(lines.join("\n"), first!.place);
}
