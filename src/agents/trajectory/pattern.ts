import { Script, createContext } from "node:vm";
import { isObject } from "../../lib/input/json.ts";
import { asTyped, normalized } from "../../lib/text/lookalikes.ts";
import { compilePattern } from "./pattern-syntax.ts";

const LONGEST_MATCH_MS = 1000;

export class SlowPattern extends Error {
  override name = "SlowPattern";
}

/** A pattern with a character's code, or the range of ASCII, is about the very characters. */
const NAMES_CODES = /\\[ux]| -~/;
/** A curly apostrophe, a hyphen or a no-break space between letters, and in no set, came with pasted text. */
const IN_WORD = /(?<=(?<!\\)[\p{L}\d])[\u2019\u2010\u2011\u00A0\u202F](?=[\p{L}\d])(?![^[]*\])/gu;

let matcher: { script: Script; context: object } | undefined;

/** What a user's regular expression first matches, or null. */
export function findPattern(pattern: string, text: string): string | null {
  const typed = normalized(pattern).replace(IN_WORD, asTyped);
  const isExact = NAMES_CODES.test(pattern) || asTyped(typed) !== typed;
  const compiled = compilePattern(isExact ? normalized(pattern) : typed);
  const read = isExact ? normalized(text) : asTyped(text);
  return withinPatternTime(`the pattern ${pattern}`, () => compiled.exec(read)?.[0] ?? null);
}

/** Only `vm` can interrupt a regular expression that backtracks for ever. */
export function withinPatternTime<T>(what: string, match: () => T): T {
  matcher ??= { script: new Script("match()"), context: createContext() };
  Object.assign(matcher.context, { match });
  try {
    return matcher.script.runInContext(matcher.context, { timeout: LONGEST_MATCH_MS }) as T;
  } catch (error) {
    // The error comes from the other context, where `instanceof Error` is false.
    if (!isObject(error) || error["code"] !== "ERR_SCRIPT_EXECUTION_TIMEOUT") throw error;
    throw new SlowPattern(`${what} was still matching after a second. Simplify its nested repeats.`);
  }
}
