import { mapValues } from "../../lib/collections.ts";
import { isObject } from "../../lib/input/json.ts";

/** `{{column}}`, or `{{column?}}` where the cell may be empty. A backslash before it keeps it as text. */
const PLACEHOLDER = /(\\?)\{\{([^{}\n]{1,200}?)(\?)? ?\}\}/g;

export interface Placeholder {
  column: string;
  optional: boolean;
}

export function placeholdersIn(text: string): Placeholder[] {
  const found: Placeholder[] = [];
  fill(text, (placeholder) => String(found.push(placeholder)));
  return found;
}

/** In one pass, so that a placeholder inside a cell stays text. */
export function fill(text: string, valueOf: (placeholder: Placeholder) => string): string {
  return text.replaceAll(PLACEHOLDER, (whole, escape: string, column: string, mark?: string) =>
    escape ? whole.slice(1) : valueOf({ column: column.trim().normalize(), optional: mark !== undefined }),
  );
}

/** A copy of plain data with each text changed. `key` is the nearest key above that text. */
export function mapTexts<T>(data: T, change: (text: string, key: string) => string, key = ""): T {
  if (typeof data === "string") return change(data, key) as T;
  if (Array.isArray(data)) return data.map((each) => mapTexts(each, change, key)) as T;
  return isObject(data) ? (mapValues(data, (each, name) => mapTexts(each, change, name)) as T) : data;
}
