import { excerpt } from "../text/excerpt.ts";

const DEEPEST = 32;

/** JSON data with its texts clipped and its nesting bounded, so that any later step can walk it. */
export function clipData(value: unknown, length: number, depth = 0): unknown {
  if (typeof value === "string") return excerpt(value, length);
  if (typeof value !== "object" || value === null) return value;
  if (depth >= DEEPEST) return "[nested too deeply]";
  if (Array.isArray(value)) return value.map((item) => clipData(item, length, depth + 1));
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, clipData(item, length, depth + 1)]));
}
