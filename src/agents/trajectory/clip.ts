import { mapValues } from "../../lib/collections.ts";
import { isObject } from "../../lib/input/json.ts";
import { excerpt } from "../../lib/text/cut.ts";

const DEEPEST = 32;

/** JSON data with its texts clipped and its nesting bounded, so that any later step can walk it. */
export function clipData(value: unknown, length: number, depth = 0): unknown {
  if (typeof value === "string") return excerpt(value, length);
  if (!Array.isArray(value) && !isObject(value)) return value;
  if (depth >= DEEPEST) return "[nested too deeply]";
  if (Array.isArray(value)) return value.map((item) => clipData(item, length, depth + 1));
  return mapValues(value, (item) => clipData(item, length, depth + 1));
}
