import type * as z from "zod";
import { suggest } from "../lib/input/names.ts";
import type { YamlPath } from "./yaml.ts";

/** One thing that is wrong, after each union has been narrowed to the form that the user most likely meant. */
export interface Problem {
  path: YamlPath;
  input?: unknown;
  /** Set for an unknown key: the keys that are allowed there. */
  known?: string[];
  /** Set for a value of the wrong type: the types that are allowed there. */
  expected?: string[];
  /** Set for a value that is not among the choices. */
  choices?: string[];
  /** The schema's own words. */
  message?: string;
}

const UNWORDED = "\0";

/** An error map. Zod keeps only an issue's message, so that is where an object's keys are carried. */
export function recordKnownKeys(issue: z.core.$ZodRawIssue): string {
  return issue.code === "unrecognized_keys" ? Object.keys(Object(issue.inst).shape ?? {}).join(" ") : UNWORDED;
}

export function problemsOf(issues: readonly z.core.$ZodIssue[]): Problem[] {
  const problems = flatten(issues);
  const unknown = problems.filter(({ known }) => known);
  // A misspelt key also leaves its right spelling missing, which is not a second mistake.
  const misspelt = new Set(unknown.map(({ path }) => path.slice(0, -1).join("\0")));
  const echoes = (problem: Problem): boolean =>
    isMissing(problem) && misspelt.has(problem.path.slice(0, -1).join("\0"));
  return [...unknown, ...problems.filter((problem) => !problem.known && !echoes(problem))];
}

export function describe(problem: Problem, label: string): string {
  const { path, input, known, expected, choices, message } = problem;
  const key = String(path.at(-1));
  const names = path.filter((step) => typeof step === "string");
  const within = (steps: string[]): string => (steps.length > 0 ? `"${steps.join(".")}" of ${label}` : label);
  if (known) return `unknown key "${key}" in ${within(names.slice(0, -1))}. ${suggest(key, known)}`;
  if (message !== undefined && !message.startsWith("expected")) return `in ${within(names)}: ${message}`;
  if (isMissing(problem)) return `${within(names.slice(0, -1))} has no "${key}". Add it.`;
  if (choices) return `${within(names)} cannot be ${show(input)}. ${suggest(String(input), choices)}`;
  const wanted = message ?? `expected ${[...new Set(expected?.map((type) => TYPES[type] ?? type))].join(" or ")}`;
  return `in ${within(names)}: ${wanted}, but found ${show(input)}.`;
}

const TYPES: Record<string, string> = {
  string: "text",
  number: "a number",
  int: "a whole number",
  boolean: "true or false",
  array: "a list",
  object: "keys and values",
  record: "keys and values",
};

function show(value: unknown): string {
  if (value === null || value === undefined) return "nothing";
  if (Array.isArray(value)) return value.length === 0 ? "an empty list" : "a list";
  if (typeof value === "object") return "keys and values";
  return typeof value === "string" ? JSON.stringify(value.slice(0, 60)) : String(value as number);
}

function isMissing({ expected, choices, input, path }: Problem): boolean {
  return (expected ?? choices) !== undefined && input === undefined && path.length > 0;
}

function flatten(issues: readonly z.core.$ZodIssue[]): Problem[] {
  return issues.flatMap((issue): Problem[] => {
    const { path, input } = issue;
    const message = issue.message === UNWORDED ? undefined : issue.message;
    const below = (problems: Problem[]): Problem[] =>
      problems.map((each) => ({ ...each, path: [...path, ...each.path] }));
    switch (issue.code) {
      case "unrecognized_keys":
        return issue.keys.map((key) => ({ path: [...path, key], known: issue.message.split(" ") }));
      case "invalid_union":
        if (issue.errors.length === 0) return [{ path, input, message: message ?? "expected one of the known forms" }];
        return below(likeliest(issue.errors.map(flatten)));
      case "invalid_key":
        return below(flatten(issue.issues));
      case "invalid_type":
        return [{ path, input, expected: [issue.expected], message }];
      case "invalid_value":
        return [{ path, input, choices: issue.values.map(String), message }];
      case "too_small":
      case "too_big":
        return [{ path, input, message: message ?? `expected ${boundOf(issue)}` }];
      default:
        return [{ path, input, message: message ?? `expected a valid ${"format" in issue ? issue.format : "value"}` }];
    }
  });
}

function boundOf(issue: z.core.$ZodIssueTooSmall | z.core.$ZodIssueTooBig): string {
  const [limit, closed, open] =
    issue.code === "too_small" ? [issue.minimum, "at least", "more than"] : [issue.maximum, "at most", "less than"];
  const unit = { string: " character", array: " item" }[issue.origin as string] ?? "";
  return `${issue.inclusive === false ? open : closed} ${limit}${unit}${unit && limit !== 1 ? "s" : ""}`;
}

/** The problems of the union's nearest form. Where several are as near, what any of them allows is on offer. */
function likeliest(forms: Problem[][]): Problem[] {
  const distances = forms.map((problems) => problems.reduce((sum, problem) => sum + distanceOf(problem), 0));
  const least = Math.min(...distances);
  const nearest = forms.filter((_, index) => distances[index] === least);
  const offered = (problem: Problem, field: "known" | "expected" | "choices"): string[] | undefined => {
    const alike = nearest
      .flat()
      .filter(({ path }) => path.length === problem.path.length && path.at(-1) === problem.path.at(-1));
    return problem[field] && [...new Set(alike.flatMap((each) => each[field] ?? []))];
  };
  return nearest[0]!.map((problem) => ({
    ...problem,
    known: offered(problem, "known"),
    expected: offered(problem, "expected"),
    choices: offered(problem, "choices"),
  }));
}

function distanceOf(problem: Problem): number {
  if (problem.path.length === 0) return problem.expected ? 1e6 : 1;
  if (problem.path.length > 1) return 1;
  if (problem.known) return 1000;
  return isMissing(problem) ? 100 : problem.choices ? 10 : 1;
}
