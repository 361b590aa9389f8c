import { mapValues } from "../lib/collections.ts";
import { isObject, jsonIn, textsIn } from "../lib/input/json.ts";
import { suggest } from "../lib/input/names.ts";
import type { HttpSpec } from "./schema.ts";

const PLACEHOLDER = /\{\{ ?(\w+) ?\}\}/g;
const BODY_VALUES = ["prompt", "messages", "session", "task", "trial", "seed", "instructions"] as const;

export type BodyValues = Record<(typeof BODY_VALUES)[number], unknown>;

/** What is wrong with a request's template, a sentence each. */
export function bodyProblems({ body }: HttpSpec): string[] {
  if (body === undefined) return [];
  const names = textsIn(body).flatMap((text) => [...text.matchAll(PLACEHOLDER)].map(([, name]) => name!));
  const unknown = names.find((name) => !BODY_VALUES.some((each) => each === name));
  if (unknown) return [`\`body\` has the unknown placeholder {{${unknown}}}. ${suggest(unknown, [...BODY_VALUES])}`];
  return names.includes("prompt") || names.includes("messages")
    ? []
    : ["`body` needs {{prompt}} or {{messages}}, in quotes, or the service would never get the task."];
}

/** A placeholder that stands alone keeps its value's type, and takes its key away where it has no value. */
export function fillBody(template: unknown, values: BodyValues, expand: (text: string) => string): unknown {
  if (Array.isArray(template)) {
    return template.flatMap((item: unknown) => fillBody(item, values, expand) ?? (item === null ? [null] : []));
  }
  if (isObject(template)) return mapValues(template, (item) => fillBody(item, values, expand));
  if (typeof template !== "string") return template;
  // Odd parts are placeholders' names. Only the others are expanded, so a user's `${NAME}` stays text.
  const parts = template.split(PLACEHOLDER);
  const valueOf = (name: string): unknown => values[name as keyof BodyValues];
  if (parts.length === 3 && parts[0] === "" && parts[2] === "") return valueOf(parts[1]!);
  const textOf = (value: unknown = ""): string => (typeof value === "string" ? value : JSON.stringify(value));
  return parts.map((part, index) => (index % 2 === 0 ? expand(part) : textOf(valueOf(part)))).join("");
}

/** The service's own reply as a report, with the `session` that it names. */
export function reshapeReply(
  json: unknown,
  { step = {}, ...paths }: NonNullable<HttpSpec["reply"]>,
): Record<string, unknown> {
  const fields = mapValues(paths, (path) => (path === undefined ? undefined : valueAt(json, path)));
  const report = { ...(isObject(json) && json), ...fields };
  const { answer, steps } = report;
  const stepOf = (item: unknown): unknown => {
    const own = { ...(isObject(item) && item), ...mapValues(step, (path) => path && valueAt(item, path)) };
    // OpenAI's shape has a call's arguments as JSON text.
    return { ...own, input: (typeof own["input"] === "string" && jsonIn(own["input"])) || own["input"] };
  };
  const isTexts = Array.isArray(answer) && answer.every((part) => typeof part === "string");
  return {
    ...report,
    answer: isTexts
      ? answer.join("\n")
      : answer == null || typeof answer === "string"
        ? answer
        : JSON.stringify(answer),
    // APIs leave out an empty list of calls.
    steps: Array.isArray(steps) ? steps.map(stepOf) : (steps ?? (paths["steps"] === undefined ? undefined : [])),
  };
}

/** `choices.0.message`, or `choices[0].message`. `-1` is a list's last item, and `*` is all of them. */
function valueAt(json: unknown, path: string): unknown {
  const walk = (value: unknown, [key, ...rest]: string[]): unknown => {
    if (key === undefined) return value;
    if (!Array.isArray(value)) return isObject(value) && Object.hasOwn(value, key) ? walk(value[key], rest) : undefined;
    if (key === "*") return value.flatMap((item) => walk(item, rest) ?? []);
    return /^-?\d+$/.test(key) ? walk(value.at(Number(key)), rest) : undefined;
  };
  return walk(json, path.replace(/^\$(?=$|[.[])/, "").match(/[^.[\]]+/g) ?? []);
}
