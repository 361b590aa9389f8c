import * as z from "zod";
import { findPattern, isPattern } from "../agents/trajectory/pattern.ts";
import { wasCut } from "../lib/text/cut.ts";
import { type CheckFinding, HELD } from "./kind.ts";

export const patternSchema = z.string().min(1).refine(isPattern, "expected a regular expression");

export function oneOrMore(item: z.ZodString): z.ZodUnion<readonly [z.ZodString, z.ZodArray<z.ZodString>]> {
  return z.union([item, z.array(item).min(1)]);
}

export function listOf(value: string | string[] | undefined): string[] {
  return [value ?? []].flat();
}

/** The tests that `answer` and `file` share. */
export const textKeys = {
  equals: z.string().optional().describe("Is this text, apart from white space at its ends."),
  contains: oneOrMore(z.string().min(1)).optional().describe("Has this text, or each of these."),
  lacks: oneOrMore(z.string().min(1)).optional().describe("Does not have this text, or any of these."),
  matches: oneOrMore(patternSchema).optional().describe("Matches this regular expression, or each of these."),
  notMatches: oneOrMore(patternSchema).optional().describe("Does not match this regular expression, or any of these."),
};

type TextTests = z.output<z.ZodObject<typeof textKeys>>;

/** `contains "a"`, `matches /b/` … */
export function describeTests({ equals, contains, lacks, matches, notMatches }: TextTests): string[] {
  return [
    ...listOf(equals).map((text) => `equals ${JSON.stringify(text)}`),
    ...listOf(contains).map((text) => `contains ${JSON.stringify(text)}`),
    ...listOf(lacks).map((text) => `lacks ${JSON.stringify(text)}`),
    ...listOf(matches).map((pattern) => `matches /${pattern}/`),
    ...listOf(notMatches).map((pattern) => `does not match /${pattern}/`),
  ];
}

/** `subject` names the text in a finding: "the answer". */
export function testText(
  { equals, contains, lacks, matches, notMatches }: TextTests,
  given: string,
  subject: string,
): CheckFinding {
  const text = plain(given);
  const found = text.trim() === "" ? "which is empty." : `which reads:\n${given.trim()}`;
  const missed = (expected: string): CheckFinding => ({
    is: "missed",
    output: `Expected ${expected} ${subject}, ${found}`,
  });

  const forbidden =
    listOf(lacks).find((part) => text.includes(plain(part))) ??
    listOf(notMatches).flatMap((pattern) => findPattern(pattern, text) ?? [])[0];
  if (forbidden !== undefined) return { is: "violated", output: `Found "${forbidden}" in ${subject}, ${found}` };
  if (equals !== undefined && text.trim() !== plain(equals).trim()) return missed(`exactly "${equals.trim()}" as`);
  const absent = listOf(contains).find((part) => !text.includes(plain(part)));
  if (absent !== undefined) return missed(`"${absent}" in`);
  const unmatched = listOf(matches).find((pattern) => findPattern(pattern, text) === null);
  if (unmatched !== undefined) return missed(`a match for /${unmatched}/ in`);
  if ((lacks ?? notMatches) !== undefined && wasCut(text)) {
    return { is: "unknown", output: `Only the ends of ${subject} were kept, so it is not known what it lacks.` };
  }
  return HELD;
}

/** Texts that look the same compare the same, whichever system wrote them. */
function plain(text: string): string {
  return text.replaceAll("\r\n", "\n").normalize();
}
