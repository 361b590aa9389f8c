import { Script, createContext } from "node:vm";
import { codeOf } from "../input/errors.ts";

const LONGEST_MATCH_MS = 1000;

export class SlowPattern extends Error {
  override name = "SlowPattern";
}

let matcher: { script: Script; context: object } | undefined;

/** What a user's regular expression first matches, or null. Only `vm` can interrupt one that backtracks for ever. */
export function findPattern(pattern: string, text: string): string | null {
  matcher ??= { script: new Script("pattern.exec(text)?.[0] ?? null"), context: createContext() };
  Object.assign(matcher.context, { pattern: compile(pattern), text });
  try {
    return matcher.script.runInContext(matcher.context, { timeout: LONGEST_MATCH_MS }) as string | null;
  } catch (error) {
    if (codeOf(error) !== "ERR_SCRIPT_EXECUTION_TIMEOUT") throw error;
    throw new SlowPattern(`the pattern ${pattern} was still matching after a second. Simplify its nested repeats.`);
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
