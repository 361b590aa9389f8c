// One item of an eval case's `expectations` or `assertions`, as a check.
import escapeRegExp from "escape-string-regexp";
import * as z from "zod";
import { isObject } from "../../lib/input/json.ts";
import { type SuitePart, parsePart, refuse } from "../parse.ts";
import { type Listed, flagSchema, oneOf, optionalText, parseKeys, plainKey, textSchema } from "./cases.ts";
import type { SourceFile, WrittenCheck } from "./source.ts";

const statementSchema = z.object({
  text: optionalText,
  assertion: optionalText,
  description: optionalText,
  check: optionalText,
  criteria: optionalText,
  name: optionalText,
  weight: z.union([z.number(), z.string()]).optional(),
  type: optionalText,
  phrase: optionalText,
  value: optionalText,
  pattern: optionalText,
  flags: optionalText.pipe(
    z
      .string()
      .regex(/^[gimsu]+$/, "expected the flags g, i, m, s or u")
      .optional(),
  ),
  case_sensitive: flagSchema.optional(),
  negate: flagSchema.optional(),
  path: optionalText,
  file: optionalText,
});

type Statement = z.output<typeof statementSchema>;

/** Types of statement that need no judge. */
const EXACT_TYPE = /^(not_)?(i?contains(_phrase)?|regex|contains_pattern)$/;
/** The text of such a statement may be what must not happen. */
const NEGATIVE_TYPE = /(^|_)(not?|negative|absent|absence|excludes?|forbidden)(_|$)/;

export function checkOf(listed: Listed, file: SourceFile): WrittenCheck {
  const { value, part } = listed;
  if (!isObject(value)) return { judge: parsePart(textSchema, value, part) };
  const given = parseKeys(statementSchema, listed, file);
  const type = plainKey(given.type ?? "");
  const { text, assertion, description, check, criteria } = given;
  const statement = oneOf({ text: text ?? assertion ?? description, check, criteria }, part, file) ?? given.name;
  const weight = weightOf(given.weight, part, file);
  const exact = exactCheck(type, given);
  if (exact) return { name: statement, weight, ...exact };

  if (statement === undefined) {
    const cause = type === "" ? "" : `, and the type "${given.type}" needs the judge`;
    throw refuse(part, [], `${part.label} has no "text"${cause}. Add the statement to judge.`);
  }
  const { phrase, pattern, path, negate } = given;
  const details = { value: phrase ?? given.value, pattern, path: path ?? given.file, negate: negate || undefined };
  const isTyped = EXACT_TYPE.test(type) || NEGATIVE_TYPE.test(type) || Object.values(details).some(Boolean);
  if (isTyped || !/^(|semantic|llm|judge)$/.test(type)) {
    file.note(
      `this statement${type && ` of the type "${type}"`} cannot be tested exactly, so the judge grades it`,
      part,
    );
  }
  if (!isTyped) return { judge: statement, weight };
  const whole = JSON.stringify({ type: type || undefined, text: statement, ...details });
  return { name: statement, judge: `The agent's work passes this assertion: ${whole}`, weight };
}

function exactCheck(type: string, given: Statement): WrittenCheck | undefined {
  const { pattern, negate = false } = given;
  const [literal, file] = [given.phrase ?? given.value, given.path ?? given.file];
  if (file !== undefined && /^file_(not_)?exists$/.test(type)) {
    if (negate === type.includes("not")) return { file, matches: pattern };
    return pattern === undefined ? { file, absent: true } : undefined;
  }
  const wanted = literal ?? pattern;
  if (wanted === undefined || !EXACT_TYPE.test(type)) return undefined;
  const isForbidden = negate !== type.startsWith("not_");
  const isPattern = literal === undefined || /regex|pattern/.test(type);
  const ignoresCase = given.case_sensitive === false || type.includes("icontains") || given.flags?.includes("i");
  const letters = `${ignoresCase ? "i" : ""}${given.flags?.includes("s") ? "s" : ""}`;
  const flags = letters && `(?${letters})`;
  const tests =
    isPattern || ignoresCase
      ? { [isForbidden ? "notMatches" : "matches"]: flags + (isPattern ? wanted : escapeRegExp(wanted)) }
      : { [isForbidden ? "lacks" : "contains"]: wanted };
  return file === undefined ? { answer: tests } : { file, ...tests };
}

function weightOf(written: number | string | undefined, part: SuitePart, file: SourceFile): number {
  const word = String(written ?? 1).trim();
  if (Number(word) > 0) return Number(word);
  if (/^(nice|optional|low)$/i.test(word)) return 0.5;
  if (!/^(core|required|high)$/i.test(word)) file.note(`the weight "${word}" is not supported, and counts as 1`, part);
  return 1;
}
