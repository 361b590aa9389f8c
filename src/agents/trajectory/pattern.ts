import { Script, createContext } from "node:vm";
import { isObject } from "../../lib/input/json.ts";

const LONGEST_MATCH_MS = 1000;

export class SlowPattern extends Error {
  override name = "SlowPattern";
}

let matcher: { script: Script; context: object } | undefined;

/** What a user's regular expression first matches, or null. */
export function findPattern(pattern: string, text: string): string | null {
  const compiled = compile(pattern);
  return withinPatternTime(`the pattern ${pattern}`, () => compiled.exec(text)?.[0] ?? null);
}

/** Only `vm` can interrupt a regular expression that backtracks for ever. */
export function withinPatternTime<T>(what: string, match: () => T): T {
  matcher ??= { script: new Script("match()"), context: createContext() };
  Object.assign(matcher.context, { match });
  try {
    return matcher.script.runInContext(matcher.context, { timeout: LONGEST_MATCH_MS }) as T;
  } catch (error) {
    // The error comes from the other context, where `instanceof Error` does not hold.
    if (!isObject(error) || error["code"] !== "ERR_SCRIPT_EXECUTION_TIMEOUT") throw error;
    throw new SlowPattern(`${what} was still matching after a second. Simplify its nested repeats.`);
  }
}

export function isPattern(text: string): boolean {
  try {
    return Boolean(compile(text));
  } catch {
    return false;
  }
}

function compile(pattern: string): RegExp {
  return pattern.startsWith("(?i)") ? new RegExp(pattern.slice(4), "im") : new RegExp(pattern, "m");
}
