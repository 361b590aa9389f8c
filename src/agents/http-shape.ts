import { mapValues } from "../lib/collections.ts";
import { isObject, jsonIn, textsIn } from "../lib/input/json.ts";
import { suggest } from "../lib/input/names.ts";
import type { HttpSpec } from "./schema.ts";

const PLACEHOLDER = /\{\{ ?(\w+) ?\}\}/g;
const MOST_KEYS_SHOWN = 12;
const BODY_VALUES = ["prompt", "messages", "session", "task", "trial", "seed", "instructions"] as const;

type ReplyPaths = NonNullable<HttpSpec["reply"]>;

export type BodyValues = Record<(typeof BODY_VALUES)[number], unknown>;

/** What is wrong with a request's template, a sentence each. */
export function bodyProblems({ body }: HttpSpec): string[] {
  if (body === undefined) return [];
  const names = placeholdersIn(body);
  const unknown = names.find((name) => !BODY_VALUES.some((each) => each === name));
  if (unknown) return [`\`body\` has the unknown placeholder {{${unknown}}}. ${suggest(unknown, [...BODY_VALUES])}`];
  return names.includes("prompt") || names.includes("messages")
    ? []
    : ["`body` needs {{prompt}} or {{messages}}, in quotes, or the service would never get the task."];
}

/** Whether anything in a request lets the service tell which conversation it belongs to. */
export function identifiesConversation({ url, headers, body }: HttpSpec): boolean {
  const names = placeholdersIn([url, headers, body]);
  return body === undefined || names.some((name) => ["messages", "session", "seed", "trial"].includes(name));
}

function placeholdersIn(template: unknown): string[] {
  return textsIn(template).flatMap((text) => [...text.matchAll(PLACEHOLDER)].map(([, name]) => name!));
}

/** A placeholder that is a whole value keeps its type, and its key is left out where it has no value. */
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
export function reshapeReply(json: unknown, { step = {}, ...paths }: ReplyPaths): Record<string, unknown> {
  const fields = mapValues(paths, (path) => (path === undefined ? undefined : valueAt(json, path)));
  const report = { ...(isObject(json) && json), ...fields };
  const { answer, steps } = report;
  const stepOf = (item: unknown): unknown => {
    const own = { ...(isObject(item) && item), ...mapValues(step, (path) => path && valueAt(item, path)) };
    // OpenAI's shape has a call's arguments as JSON text.
    return { ...own, input: (typeof own["input"] === "string" && jsonIn(own["input"])) || own["input"] };
  };
  return {
    ...report,
    // In OpenAI's shape, a reply that only calls tools has null for its text.
    answer: answer === null && isFilledList(steps) ? "" : answerText(answer),
    // APIs leave out an empty list of calls.
    steps: Array.isArray(steps) ? steps.map(stepOf) : (steps ?? (paths["steps"] === undefined ? undefined : [])),
  };
}

function answerText(answer: unknown): unknown {
  if (Array.isArray(answer) && answer.every((part) => typeof part === "string")) return answer.join("\n");
  return answer == null || typeof answer === "string" ? answer : JSON.stringify(answer);
}

/** A wrong `reply.steps` must not pass for "no calls". Undefined where it finds calls, or the reply has none. */
export function stepsPathProblem(json: unknown, { steps: path, step }: ReplyPaths): string | undefined {
  if (path === undefined) return undefined;
  const keys = keysOf(path);
  if (keys.at(-1) === "*") keys.pop();
  const found = walk(json, keys);
  if (isFilledList(found) || (Array.isArray(found) && !keys.includes("*"))) return undefined;
  const parents = [walk(json, keys.slice(0, -1)) ?? []].flat();
  const isCall = (item: unknown): boolean => (step?.tool ? valueAt(item, step.tool) !== undefined : isObject(item));
  const [other] = parents
    .flatMap((parent) => (isObject(parent) ? Object.entries(parent) : []))
    .filter(([key, value]) => /tool|call|step/i.test(key) && Array.isArray(value) && value.some(isCall));
  if (parents.length > 0 && !other) return undefined;
  const advice = other ? `Did you mean "${other[0]}"?` : whatIsAt(json, path);
  return `the reply has no "${path}", which \`reply.steps\` names. ${advice}`;
}

/** The keys that a reply has at the last point that a path reaches. */
export function whatIsAt(json: unknown, path: string): string {
  const keys = keysOf(path);
  const depth = keys.findLastIndex((_, index) => isObject(walk(json, keys.slice(0, index))));
  if (depth < 0) return "";
  const names = Object.keys(walk(json, keys.slice(0, depth)) as object).slice(0, MOST_KEYS_SHOWN);
  return `${depth === 0 ? "It" : `"${keys.slice(0, depth).join(".")}"`} has ${names.length > 0 ? `the keys ${names.join(", ")}` : "no keys"}.`;
}

function isFilledList(value: unknown): boolean {
  return Array.isArray(value) && value.length > 0;
}

/** `choices.0.message`, or `choices[0].message`. `-1` is a list's last item, and `*` is all of them. */
function valueAt(json: unknown, path: string): unknown {
  return walk(json, keysOf(path));
}

function keysOf(path: string): string[] {
  return path.replace(/^\$(?=$|[.[])/, "").match(/[^.[\]]+/g) ?? [];
}

function walk(value: unknown, [key, ...rest]: string[]): unknown {
  if (key === undefined) return value;
  if (!Array.isArray(value)) return isObject(value) && Object.hasOwn(value, key) ? walk(value[key], rest) : undefined;
  if (key === "*") return value.flatMap((item) => walk(item, rest) ?? []);
  return /^-?\d+$/.test(key) ? walk(value.at(Number(key)), rest) : undefined;
}
