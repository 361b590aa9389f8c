import { InputError } from "../../../lib/input/errors.ts";
import { isObject, parseJson } from "../../../lib/input/json.ts";

export type Fields = Record<string, unknown>;

export function fieldsOf(value: unknown): Fields {
  return isObject(value) ? value : {};
}

export function listOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

/** The first of these that is a name or an id. */
export function firstText(...values: unknown[]): string | undefined {
  const found = values.find((value) => (typeof value === "string" && value !== "") || typeof value === "number");
  return found === undefined ? undefined : String(found as string | number);
}

/** The first of these that is a count or an amount. Large integers are written as text. */
export function firstFigure(...values: unknown[]): number | null {
  const numbers = values.map((value) => Number(firstText(value)));
  return numbers.find((number) => Number.isFinite(number) && number >= 0) ?? null;
}

/** Exports store JSON as text, sometimes encoded twice. Any other text stays as it is. */
export function decoded(value: unknown): unknown {
  if (typeof value !== "string" || !/^\s*["[{]/.test(value)) return value;
  try {
    return decoded(parseJson(value, { file: "" }));
  } catch (error) {
    if (error instanceof InputError) return value;
    throw error;
  }
}

export function asText(value: unknown): string {
  return typeof value === "string" ? value : JSON.stringify(value);
}
