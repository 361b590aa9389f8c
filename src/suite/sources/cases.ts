// What the formats that are lists of cases in JSON have in common.
import { posix } from "node:path";
import * as z from "zod";
import { readSkill } from "../../agents/probe/skill.ts";
import { isObject } from "../../lib/input/json.ts";
import { skillFolders } from "../folders.ts";
import { type SuitePart, parsePart, refuse } from "../parse.ts";
import type { SourceFile } from "./source.ts";

const LIST_KEYS = ["evals", "cases", "tests", "test_cases", "queries"];

/** Keys that only describe a file, a case or a statement to people. So does any key that starts with `_` or `$`. */
const DESCRIPTIVE = new Set(
  `id name slug title description note notes comment comments reason rationale trap variant complexity difficulty
   category group tags version schema_version author source metadata`.split(/\s+/),
);

export const textSchema = z.string().regex(/\S/, "expected some text");

/** Text that may be blank or null, which both mean that there is none. */
export const optionalText = z
  .string()
  .optional()
  .transform((text) => (text?.trim() ? text : undefined));

export const flagSchema = z.union([z.boolean(), z.stringbool()], "expected true or false");

export interface Listed {
  value: unknown;
  part: SuitePart;
}

/** A file is a list of cases, a list under one key, or one case. */
export function casesIn(file: SourceFile): { header: Listed; cases: Listed[] } {
  const document = file.document();
  const { data } = document;
  const listed = (value: unknown, path: PropertyKey[], label: string): Listed => ({
    value,
    part: { file: document, path, label },
  });
  const all = (items: unknown[], path: string[]): Listed[] =>
    items.map((item, index) => listed(item, [...path, index], `case ${index + 1}`));
  const none = listed({}, [], "the file");
  if (Array.isArray(data)) return { header: none, cases: all(data, []) };
  const [key, list] =
    Object.entries(isObject(data) ? data : {}).find(
      ([written, value]) => LIST_KEYS.includes(plainKey(written)) && Array.isArray(value),
    ) ?? [];
  if (key === undefined) return { header: none, cases: [listed(data, [], "the file")] };
  const { [key]: _, ...rest } = data as Record<string, unknown>;
  return { header: listed(rest, [], "the file"), cases: all(list as unknown[], [key]) };
}

/** In lower case with underscores, however they were written. */
export function keysOf({ value }: Listed): string[] {
  return isObject(value) ? Object.keys(value).map(plainKey) : [];
}

/** Checks the keys that the schema has, and names every other that might have changed the result. */
export function parseKeys<Schema extends z.ZodObject>(
  schema: Schema,
  { value, part }: Listed,
  file: SourceFile,
): z.output<Schema> {
  if (!isObject(value)) return parsePart(schema, value, part);
  const known = new Map<string, unknown>();
  for (const [written, given] of Object.entries(value)) {
    const key = plainKey(written);
    if (known.has(key)) throw refuse(part, [written], `duplicate key "${key}" in ${part.label}. Keep one.`);
    // A program that saves the id 1 as 1.0 must not rename the task.
    if (Object.hasOwn(schema.shape, key))
      known.set(key, key === "id" && Number.isSafeInteger(given) ? String(given) : given);
    else if (!DESCRIPTIVE.has(key) && !/^[_$]/.test(written) && !isEmpty(given))
      file.note(`\`${written}\` is not supported, and has no effect`, { ...part, path: [...part.path, written] });
  }
  return parsePart(schema, Object.fromEntries(known), part);
}

/** The value of the first of these keys, which mean the same. Each other that differs from it is named. */
export function oneOf(
  values: Record<string, string | undefined>,
  part: SuitePart,
  file: SourceFile,
): string | undefined {
  const [first, ...others] = Object.entries(values).filter(([, value]) => value !== undefined);
  for (const [key, value] of others) {
    if (value !== first![1]) file.note(`\`${key}\` has no effect beside \`${first![0]}\``, part);
  }
  return first?.[1];
}

const nameOnly = optionalText.transform((name) => name?.trim());

export const headerSchema = z.object({ skill_name: nameOnly, skill: nameOnly });

/** The skill that a file tests: the one that contains it, or else the one that it names, or else its folder's name. */
export function skillOf(
  { path, tree, note }: SourceFile,
  header: z.output<typeof headerSchema>,
  part: SuitePart,
): { name: string; declaredName?: string; folder?: string } {
  const above = foldersAbove(path);
  const named = header.skill_name ?? header.skill;
  const folders = skillFolders(tree);
  const at = (folder: string) => ({ ...readSkill(tree.snapshot.dir, tree.absolute(folder), { required: [] }), folder });
  const withName = (name: string | undefined): string[] => folders.filter((each) => posix.basename(each) === name);
  const own = above.find((folder) => folders.includes(folder));
  if (own !== undefined && (own !== "." || folders.length === 1)) {
    const skill = at(own);
    if (named !== skill.name && withName(named).length > 0) {
      note(`the file names the skill ${named}, but is in the skill ${skill.name}, and so tests that one`, part);
    }
    return skill;
  }
  const names = named === undefined ? above.map((folder) => posix.basename(folder)) : [named];
  const folder = names.flatMap(withName)[0] ?? (named && folders.find((each) => at(each).declaredName === named));
  if (folder) return at(folder);
  return { name: named ?? names.find((name) => !/^(evals?|tests?|\.)$/i.test(name)) ?? "evals" };
}

/** The nearest first, and the root last. */
export function foldersAbove(path: string): string[] {
  const folder = posix.dirname(path);
  return folder === "." ? ["."] : [folder, ...foldersAbove(folder)];
}

export function plainKey(key: string): string {
  return key
    .trim()
    .replaceAll(/(?<=[a-z])(?=[A-Z])|[- ]/g, "_")
    .toLowerCase();
}

function isEmpty(value: unknown): boolean {
  return value === null || value === "" || (typeof value === "object" && Object.keys(value).length === 0);
}
