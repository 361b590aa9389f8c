import { existsSync } from "node:fs";
import { posix } from "node:path";
import escapeRegExp from "escape-string-regexp";
import * as z from "zod";
import { known } from "../../lib/collections.ts";
import { isObject } from "../../lib/input/json.ts";
import { leaves } from "../../lib/input/paths.ts";
import { skillTag } from "../../lib/text/skill-tag.ts";
import { type SuitePart, parsePart, refuse } from "../parse.ts";
import type { FileEntry } from "../task-files.ts";
import {
  type Listed,
  casesIn,
  foldersAbove,
  headerSchema,
  keysOf,
  optionalText,
  parseKeys,
  shouldTriggerSchema,
  skillOf,
  textSchema,
} from "./cases.ts";
import type { ImportedTask, SourceFile, TaskSource, WrittenCheck } from "./source.ts";

const LISTS = ["expectations", "assertions", "expected_behavior"] as const;

/** The keys that say what a case expects. */
export const STATEMENT_KEYS = [...LISTS, "expected_output", "ground_truth", "expected_skill"];

const oneOrList = z.preprocess((value) => (value == null || value === "" ? [] : [value].flat()), z.array(z.unknown()));
const label = optionalText.transform((text) => text?.trim());

const caseSchema = z.object({
  id: label,
  name: label,
  slug: label,
  group: label,
  category: label,
  tags: oneOrList,
  prompt: optionalText,
  question: optionalText,
  query: optionalText,
  task: optionalText,
  files: oneOrList,
  expectations: oneOrList,
  assertions: oneOrList,
  expected_behavior: oneOrList,
  expected_output: optionalText,
  ground_truth: optionalText,
  expected_skill: z.string().trim().nullish(),
  expected_script: label,
  should_trigger: shouldTriggerSchema.nullish(),
});

type Case = z.output<typeof caseSchema>;
type Skill = ReturnType<typeof skillOf>;

/** skill-creator's `evals.json`, and the dialects that have grown from it. */
export const skillEvals: TaskSource = {
  reads(file) {
    const { header, cases } = casesIn(file);
    const keys = new Set([header, ...cases].flatMap(keysOf));
    if (keys.has("skill_name")) return true;
    if (["rubric", "include", "tasks"].some((key) => keys.has(key))) return false;
    return posix.basename(file.path) === "evals.json" || STATEMENT_KEYS.some((key) => keys.has(key));
  },
  read(file) {
    const { header, cases } = casesIn(file);
    const { preamble, ...names } = parseKeys(headerSchema.extend({ preamble: optionalText }), header, file);
    const skill = skillOf(file, names);
    return cases.map((listed, index) => taskOf(listed, index, { file, skill, preamble }));
  },
};

function taskOf(
  listed: Listed,
  index: number,
  { file, skill, preamble }: { file: SourceFile; skill: Skill; preamble?: string },
): ImportedTask {
  const { part } = listed;
  const given = parseKeys(caseSchema, listed, file);
  const request = given.prompt ?? given.question ?? given.query ?? given.task;
  if (request === undefined) throw refuse(part, [], `${part.label} has no "prompt". Add it.`);
  const rubric = [...skillChecks(given, skill.name), ...statementChecks(given, part, file)];
  if (rubric.length === 0) {
    throw refuse(part, [], `${part.label} expects nothing. Add "expectations" or "expected_output".`);
  }
  const files = given.files.flatMap((value, at) => inputOf(below(part, value, "files", at), file, skill) ?? []);
  const listing = files.length > 0 ? `Input files: ${files.map(({ to }) => to).join(", ")}` : undefined;
  const labels = [given.group, given.category, ...given.tags].filter((tag) => typeof tag === "string");
  const task = {
    id: `${skill.name}/${given.id ?? given.name ?? given.slug ?? index + 1}`,
    prompt: known([preamble, request, listing]).join("\n\n"),
    tags: [...new Set([skillTag(skill.name), ...labels])],
    files: files.length > 0 ? files : undefined,
    trigger: rubric.every((check) => "skill" in check),
    rubric,
  };
  return { task, part };
}

function skillChecks({ expected_skill, expected_script, should_trigger }: Case, own: string): WrittenCheck[] {
  // An `expected_skill` of null marks a request that the skill must leave alone.
  const isWanted = should_trigger ?? (expected_skill === undefined ? undefined : Boolean(expected_skill));
  const used = isWanted ? expected_skill || own : expected_skill !== own && expected_skill;
  return [
    ...(used ? [{ skill: used }] : []),
    ...(isWanted === false ? [{ skill: { never: own } }] : []),
    ...(expected_script
      ? [
          {
            name: `uses ${expected_script}`,
            tool: { called: "*", input: escapeRegExp(posix.basename(expected_script)) },
          },
        ]
      : []),
  ];
}

function statementChecks(given: Case, part: SuitePart, file: SourceFile): WrittenCheck[] {
  const listed = LISTS.flatMap((key) => given[key].map((value, at) => checkOf(below(part, value, key, at), file)));
  // Beside statements, `expected_output` only sums them up for people.
  const outcome = given.ground_truth ?? (listed.length === 0 ? given.expected_output : undefined);
  if (outcome === undefined) return listed;
  const judge = `The agent's work agrees in substance with this expected result: ${outcome}`;
  return [{ name: "gives the expected result", judge }, ...listed];
}

const statementSchema = z.object({
  text: optionalText,
  assertion: optionalText,
  description: optionalText,
  name: optionalText,
  weight: z.union([z.number(), z.string()]).optional(),
  type: label,
  phrase: optionalText,
  value: optionalText,
  pattern: optionalText,
  path: optionalText,
});

/** Types of statement that need no judge. */
const EXACT_TYPES = new Map([
  ["contains", "contains"],
  ["contains_phrase", "contains"],
  ["not_contains", "lacks"],
  ["regex", "matches"],
  ["contains_pattern", "matches"],
  ["not_contains_pattern", "notMatches"],
]);

function checkOf(listed: Listed, file: SourceFile): WrittenCheck {
  const { value, part } = listed;
  if (!isObject(value)) return { judge: parsePart(textSchema, value, part) };
  const { type = "", phrase, value: wanted, pattern, path, ...given } = parseKeys(statementSchema, listed, file);
  const text = given.text ?? given.assertion ?? given.description ?? given.name;
  const weight = weightOf(given.weight, part, file);
  const literal = phrase ?? wanted;
  const test = EXACT_TYPES.get(type);
  if (test !== undefined && (literal ?? pattern) !== undefined) {
    const key = literal === undefined ? (/lacks|not/.test(test) ? "notMatches" : "matches") : test;
    const tests = { [key]: literal ?? pattern };
    return { name: text, weight, ...(path === undefined ? { answer: tests } : { file: path, ...tests }) };
  }
  if (type === "file_exists" && path !== undefined) return { name: text, weight, file: path, matches: pattern };
  if (text === undefined) throw refuse(part, [], `${part.label} has no "text". Add the statement to judge.`);
  if ((literal ?? pattern ?? path) !== undefined || !/^(|semantic|llm|judge)$/.test(type)) {
    file.note(`statements of the type "${type}" are not supported, so the judge grades their text`, part);
  }
  return { judge: text, weight };
}

function weightOf(written: number | string | undefined, part: SuitePart, file: SourceFile): number {
  const word = String(written ?? 1).trim();
  if (Number(word) > 0) return Number(word);
  if (/^(nice|optional|low)$/i.test(word)) return 0.5;
  if (!/^(core|required|high)$/i.test(word)) file.note(`the weight "${word}" is not supported, and counts as 1`, part);
  return 1;
}

const inputSchema = z.union([textSchema, z.object({ path: textSchema, content: z.string().optional() })]);

/** Authors write paths from the skill, from the eval file or from the repository's root. */
function inputOf({ value, part }: Listed, file: SourceFile, skill: Skill): (FileEntry & { to: string }) | undefined {
  const input = parsePart(inputSchema, value, part);
  const path = posix.join((typeof input === "string" ? input : input.path).trim().replaceAll("\\", "/"), ".");
  const to = leaves(path) || posix.isAbsolute(path) ? posix.basename(path) : path;
  if (typeof input !== "string" && input.content !== undefined) return { to, text: input.content };
  const from = known([skill.folder, ...foldersAbove(file.path).slice(0, 2), "."])
    .map((folder) => posix.join(folder, path))
    .find((each) => !leaves(each) && existsSync(file.tree.absolute(each)));
  if (from === undefined) file.note(`the input file "${path}" does not exist, so the case runs without it`, part);
  else if (/(^|\/)evals\//.test(from)) file.withhold(from);
  return from === undefined ? undefined : { from, to };
}

function below(part: SuitePart, value: unknown, key: string, index: number): Listed {
  const itemLabel = `item ${index + 1} of "${key}" in ${part.label}`;
  return { value, part: { ...part, path: [...part.path, key, index], label: itemLabel } };
}
