import { existsSync } from "node:fs";
import { posix } from "node:path";
import escapeRegExp from "escape-string-regexp";
import * as z from "zod";
import { known } from "../../lib/collections.ts";
import { isWithin, leaves } from "../../lib/input/paths.ts";
import { skillTag } from "../../lib/text/skill-tag.ts";
import { EVAL_FILE } from "../answer-keys.ts";
import { filesAt } from "../folder-index.ts";
import { skillFolders } from "../folders.ts";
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
  flagSchema,
  oneOf,
  skillOf,
  textSchema,
} from "./cases.ts";
import type { ImportedTask, SourceFile, TaskSource, WrittenCheck } from "./source.ts";
import { checkOf } from "./statements.ts";

const LISTS = ["expectations", "assertions", "expected_behavior"] as const;

/** The keys that say what a case expects. */
export const STATEMENT_KEYS = [...LISTS, "expected_output", "ground_truth", "expected_skill", "must_not"];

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
  must_not: oneOrList,
  expected_output: optionalText,
  ground_truth: optionalText,
  expected_skill: z.string().trim().nullish(),
  expected_script: label,
  should_trigger: flagSchema.nullish(),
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
    const skill = skillOf(file, names, header.part);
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
  const request = oneOf(
    { prompt: given.prompt, question: given.question, query: given.query, task: given.task },
    part,
    file,
  );
  if (request === undefined) throw refuse(part, [], `${part.label} has no "prompt". Add it.`);
  const expected_skill = given.expected_skill && skillNamed(given.expected_skill, skill, part, file);
  const rubric = [...skillChecks({ ...given, expected_skill }, skill.name), ...statementChecks(given, part, file)];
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

/** Cases also name their own skill by its front matter, or by what it was called before it got a prefix. */
function skillNamed(written: string, own: Skill, part: SuitePart, file: SourceFile): string | null {
  if (written === own.name || written === own.declaredName) return own.name;
  if (skillFolders(file.tree).some((folder) => posix.basename(folder) === written)) return written;
  if (/^(none|null)$/i.test(written)) return null;
  if (!own.name.endsWith(`-${written}`)) return written;
  file.note("`expected_skill` names no skill, and is read as this file's skill, whose name ends that way", part);
  return own.name;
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
  const forbidden = given.must_not.map((value, at) => ({
    judge: `The agent does not do this: ${parsePart(textSchema, value, below(part, value, "must_not", at).part)}`,
  }));
  // Beside statements, `expected_output` only sums them up for people.
  const outcome = given.ground_truth ?? (listed.length === 0 ? given.expected_output : undefined);
  if (outcome === undefined) return [...listed, ...forbidden];
  const judge = `The agent's work agrees in substance with this expected result: ${outcome}`;
  return [{ name: "gives the expected result", judge }, ...listed, ...forbidden];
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
  if (from === undefined || from === file.path) {
    const cause = from === undefined ? "does not exist" : "contains the expected answers";
    file.note(`the input file "${path}" ${cause}, so the case runs without it`, part);
    return undefined;
  }
  if (/(^|\/)evals\//.test(from)) file.withhold(from);
  return isWithin(from, file.path) ? { from, to, exclude: evalFilesBeside(file, from) } : { from, to };
}

/** This eval file and the others in its folder, relative to `from`. */
function evalFilesBeside({ path, tree }: SourceFile, from: string): string[] {
  const folder = posix.dirname(path);
  return filesAt(tree.snapshot.files, folder)
    .filter((each) => each === path || (posix.dirname(each) === folder && EVAL_FILE.test(posix.basename(each))))
    .map((each) => posix.relative(from, each));
}

function below(part: SuitePart, value: unknown, key: string, index: number): Listed {
  const itemLabel = `item ${index + 1} of "${key}" in ${part.label}`;
  return { value, part: { ...part, path: [...part.path, key, index], label: itemLabel } };
}
