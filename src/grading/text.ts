import { isDeepStrictEqual } from "node:util";
import * as z from "zod";
import { findPattern } from "../agents/trajectory/pattern.ts";
import { patternSchema } from "../agents/trajectory/schema.ts";
import { once } from "../lib/collections.ts";
import { jsonIn } from "../lib/input/json.ts";
import { wasCut } from "../lib/text/cut.ts";
import { readingFor } from "../lib/text/lookalikes.ts";
import { type CheckFinding, PASSED } from "./kind.ts";
import { isNear, numbersIn, toleranceSchema } from "./numbers.ts";

export function oneOrMore(item: z.ZodString): z.ZodUnion<readonly [z.ZodString, z.ZodArray<z.ZodString>]> {
  return z.union([item, z.array(item).min(1)]);
}

export function listOf(value: string | string[] | undefined): string[] {
  return [value ?? []].flat();
}

/** The tests that `answer` and `file` share. */
export const textKeys = {
  equals: z
    .union([z.string(), z.array(z.json()), z.record(z.string(), z.json())])
    .optional()
    .describe("Is this text, apart from white space at its ends, or is this list or map as JSON."),
  contains: oneOrMore(z.string().min(1)).optional().describe("Has this text, or each of these."),
  lacks: oneOrMore(z.string().min(1)).optional().describe("Does not have this text, or any of these."),
  matches: oneOrMore(patternSchema).optional().describe("Matches this regular expression, or each of these."),
  notMatches: oneOrMore(patternSchema).optional().describe("Does not match this regular expression, or any of these."),
  number: z.number().optional().describe("States this number, in any usual spelling."),
  tolerance: toleranceSchema.optional().describe("How far from `number` it may be: an amount, or a share such as 2%."),
};

type TextTests = z.output<z.ZodObject<typeof textKeys>>;

export const NEEDS_NUMBER = "`tolerance` goes with `number`.";

export function hasItsNumber({ number, tolerance }: TextTests): boolean {
  return tolerance === undefined || number !== undefined;
}

/** `contains "a"`, `matches /b/` … */
export function describeTests(tests: TextTests): string[] {
  const { equals, contains, lacks, matches, notMatches, number } = tests;
  return [
    ...(equals === undefined ? [] : [`equals ${JSON.stringify(equals)}`]),
    ...listOf(contains).map((text) => `contains ${JSON.stringify(text)}`),
    ...listOf(lacks).map((text) => `lacks ${JSON.stringify(text)}`),
    ...listOf(matches).map((pattern) => `matches /${pattern}/`),
    ...(number === undefined ? [] : [`has ${describeNumber(tests)}`]),
    ...listOf(notMatches).map((pattern) => `does not match /${pattern}/`),
  ];
}

/** `subject` names the text in a finding: "the answer". */
export function testText(tests: TextTests, text: string, subject: string): CheckFinding {
  const { equals, contains, lacks, matches, notMatches, number, tolerance } = tests;
  const readings = new Map<(text: string) => string, string>();
  const has = (part: string): boolean => {
    const read = readingFor(part);
    return once(readings, read, () => read(text)).includes(read(part));
  };
  const found = text.trim() === "" ? "which is empty." : `which reads:\n${text.trim()}`;
  const missed = (expected: string): CheckFinding => ({
    is: "missed",
    output: `Expected ${expected} ${subject}, ${found}`,
  });

  const forbidden =
    listOf(lacks).find(has) ?? listOf(notMatches).flatMap((pattern) => findPattern(pattern, text) ?? [])[0];
  if (forbidden !== undefined) return { is: "violated", output: `Found "${forbidden}" in ${subject}, ${found}` };
  if (typeof equals === "string") {
    const read = readingFor(equals);
    if (read(text).trim() !== read(equals).trim()) return missed(`exactly "${equals.trim()}" as`);
  } else if (equals && !isDeepStrictEqual(jsonIn(text), equals)) return missed(`the JSON ${JSON.stringify(equals)} as`);
  const absent = listOf(contains).find((part) => !has(part));
  if (absent !== undefined) return missed(`"${absent}" in`);
  const unmatched = listOf(matches).find((pattern) => findPattern(pattern, text) === null);
  if (unmatched !== undefined) return missed(`a match for /${unmatched}/ in`);
  if (number !== undefined && !numbersIn(text).some((each) => isNear(each, number, tolerance))) {
    return missed(`${describeNumber(tests)} in`);
  }
  if ((lacks ?? notMatches) !== undefined && wasCut(text)) {
    return {
      is: "unknown",
      output: `Only the start and end of ${subject} were kept, so it cannot be checked for what it must not contain.`,
    };
  }
  return PASSED;
}

function describeNumber({ number, tolerance }: TextTests): string {
  return `the number ${number}${tolerance === undefined ? "" : ` ± ${tolerance}`}`;
}
