// The CLIs' streams change from release to release, so a field that is missing or of another type is ignored.
import { isObject } from "../../lib/input/json.ts";

/** The value at a path such as `message.content`. */
export function at(value: unknown, path: string): unknown {
  return path.split(".").reduce((inner, key) => (isObject(inner) ? inner[key] : undefined), value);
}

export function textAt(value: unknown, path: string): string | undefined {
  const found = at(value, path);
  return typeof found === "string" ? found : undefined;
}

export function numberAt(value: unknown, path: string): number | undefined {
  const found = at(value, path);
  return typeof found === "number" && Math.abs(found) < 1e12 ? found : undefined;
}

/** A list's items, or a map's values. */
export function itemsAt(value: unknown, path: string): unknown[] {
  const found = at(value, path);
  return typeof found === "object" && found !== null ? Object.values(found) : [];
}

/** Content as the model APIs and MCP give it: a text, or a list of parts. */
export function contentAt(value: unknown, path: string): string {
  const parts = (): string[] => itemsAt(value, path).map((part) => textAt(part, "text") ?? `[${textAt(part, "type")}]`);
  return textAt(value, path) ?? parts().join("\n");
}

/** Undefined for the lines of plain text that the CLIs mix in. */
export function parseLine(line: string): unknown {
  if (!line.trimStart().startsWith("{")) return undefined;
  try {
    return JSON.parse(line);
  } catch {
    return undefined;
  }
}
