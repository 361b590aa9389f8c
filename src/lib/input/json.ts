import { whole } from "../text/format.ts";
import { InputError, type Place, messageOf } from "./errors.ts";

const MOST_JSON_DEPTH = 200;
const MOST_JSON_VALUES = 5_000_000;

const NUMBER = /-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?(?=\s*[,\]}])/y;

export interface JsonReading {
  /** Counts toward the limit on values, over all the calls that share it. */
  values: number;
  /** A number that parsing would respell, such as 1.10 or a long id, is read as this text and then its spelling. */
  numberMark?: string;
}

/**
 * Parses JSON that another program wrote. A bare NaN or Infinity, as Python writes them, is read as null.
 */
export function parseJson(text: string, place: Place, seen: JsonReading = { values: 0 }): unknown {
  const strict = scan(text, place, seen);
  try {
    return JSON.parse(strict);
  } catch (error) {
    const position = /at position (\d+)/.exec(messageOf(error))?.[1];
    const line =
      place.line ?? (position === undefined ? undefined : strict.slice(0, Number(position)).split("\n").length);
    const cause = messageOf(error).replace(/( in JSON)? at position .*|, (\.\.\.)?".*/s, "");
    throw new InputError(`this is not valid JSON (${cause}). If it was cut short, write it again.`, { ...place, line });
  }
}

/** The value of a text that is JSON as a whole, or undefined. Models add a Markdown fence even when told not to. */
export function jsonIn(given: string): unknown {
  const text = given.trim();
  const bare = text.startsWith("```") && text.endsWith("```") ? text.slice(3, -3).replace(/^[a-z]\w*\s/i, "") : text;
  try {
    return parseJson(bare, { file: "" });
  } catch {
    return undefined;
  }
}

export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Refuses what would exhaust the stack or the memory before any of it is built. */
function scan(text: string, place: Place, seen: JsonReading): string {
  const parts: string[] = [];
  let [copied, depth] = [0, 0];
  for (let at = 0; at < text.length; at++) {
    const character = text[at];
    if (character === '"') {
      for (at++; at < text.length && text[at] !== '"'; at++) if (text[at] === "\\") at++;
    } else if (character === "]" || character === "}") depth--;
    else if (character === "[" || character === "{" || character === ",") {
      if (character !== "," && ++depth > MOST_JSON_DEPTH) throw tooLarge(`${MOST_JSON_DEPTH} levels of nesting`, place);
      if (++seen.values > MOST_JSON_VALUES) throw tooLarge(`${whole(MOST_JSON_VALUES)} values`, place);
    } else if (seen.numberMark !== undefined && /[-\d]/.test(character!) && text[at + 1] !== "I") {
      NUMBER.lastIndex = at;
      const [number] = NUMBER.exec(text) ?? [];
      // Whatever else starts so is not JSON.
      if (number === undefined) break;
      if (String(Number(number)) !== number) {
        parts.push(text.slice(copied, at), `"${seen.numberMark}${number}"`);
        copied = at + number.length;
      }
      at += number.length - 1;
    } else if (character === "N" || character === "I" || character === "-") {
      const word = ["NaN", "Infinity", "-Infinity"].find((each) => text.startsWith(each, at));
      if (word === undefined) continue;
      // Valid JSON has a comma or a bracket before each value, so what is left is broken in any case.
      if (parts.length > 2 * seen.values) break;
      parts.push(text.slice(copied, at), "null");
      copied = at + word.length;
      at = copied - 1;
    }
  }
  return parts.join("") + text.slice(copied);
}

function tooLarge(limit: string, place: Place): InputError {
  return new InputError(`this JSON is over the limit of ${limit}. Split it, or leave out what is not needed.`, place);
}

/** Every text in plain data, keys aside. */
export function textsIn(value: unknown): string[] {
  if (typeof value === "string") return [value];
  return typeof value === "object" && value !== null ? Object.values(value).flatMap(textsIn) : [];
}
