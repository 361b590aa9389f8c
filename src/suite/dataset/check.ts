import { isDeepStrictEqual } from "node:util";
import escapeRegExp from "escape-string-regexp";
import { type Check, checkSchema } from "../../grading/schema.ts";
import { mapValues } from "../../lib/collections.ts";
import { isObject, jsonIn, textsIn } from "../../lib/input/json.ts";
import { numberOf, truthOf } from "../../lib/input/table/cells.ts";
import { type Problem, describe, problemsOf, recordKnownKeys } from "../problems.ts";
import { type Placeholder, placeholdersIn, soleColumnOf } from "./placeholders.ts";
import type { DatasetRow } from "./sample.ts";

export interface Filling {
  row: DatasetRow;
  /** The text with its placeholders filled in. `spell` gives what to put in for a column. */
  filled: (text: string, spell?: (column: string) => string) => string;
  refuse: (problem: string) => Error;
}

// Places in a check, as keys joined by dots and without list positions.
const PATTERN = /^(answer\.)?(matches|notMatches)$|^tool\.input$|^answer\.schema\..*pattern$/;
const TAKES_LIST = /^(answer\.)?(contains|lacks|matches|notMatches)$|^(tool|skill)\.(never|order)$/;
const TAKES_DATA = /^(answer\.)?equals$|^tool\.input(\.|$)|^answer\.schema$/;
const TAKES_ANY_TEXT = /^(judge|name)$|equals$|^tool\.input\./;

/** Keywords of JSON Schema whose values are never text. */
const SCHEMA_NUMBER = /^(multipleOf|(exclusiveM|m)(in|ax)imum|(min|max)(Length|Items|Properties|Contains))$/;

/** A check as it was written, filled in from one row. A cell is read as whatever its place in the check takes. */
export function fillCheck(written: object, filling: Filling): Check {
  const check = mapValues(written as Record<string, unknown>, (value, key) =>
    key === "run" ? value : fillValue(value, key, filling),
  );
  for (;;) {
    const { data, error } = checkSchema.safeParse(check, { reportInput: true, error: recordKnownKeys });
    if (!error) return data;
    const problems = problemsOf(error.issues);
    if (!problems.some((problem) => convert(check, problem, filling.row))) {
      throw filling.refuse(`this row gives a check that cannot be used: ${describe(problems[0]!, "the check")}`);
    }
  }
}

/** The placeholders that stand for a list of things to look for, and whose list is empty. */
export function emptyListsIn(value: unknown, row: DatasetRow, place = ""): Placeholder[] {
  if (isObject(value)) {
    return Object.entries(value).flatMap(([key, item]) => emptyListsIn(item, row, place ? `${place}.${key}` : key));
  }
  const placeholders = TAKES_LIST.test(place) ? textsIn(value).flatMap(placeholdersIn) : [];
  return placeholders.filter(({ column }) => isDeepStrictEqual(row.data(column), []));
}

function fillValue(value: unknown, place: string, filling: Filling): unknown {
  const { row, filled, refuse } = filling;
  if (place.startsWith("answer.schema") && isObject(value)) return fillSchema(value, place, filling);
  if (isObject(value)) return mapValues(value, (item, key) => fillValue(item, `${place}.${key}`, filling));
  if (Array.isArray(value)) {
    const items = value.map((item) => fillValue(item, place, filling));
    return TAKES_LIST.test(place) ? items.flat() : items;
  }
  if (typeof value !== "string") return value;

  const quote = PATTERN.test(place) ? escapeRegExp : String;
  const text = (spell = (column: string): string => row.cells[column]!): string =>
    filled(value, (column) => quote(spell(column)));
  const columns = [...new Set(placeholdersIn(value).map(({ column }) => column))];
  const sole = soleColumnOf(value);
  // As a whole answer, `['a']` can only be meant as text.
  const isData = sole !== undefined && row.data(sole) && jsonIn(row.cells[sole]!) !== undefined;
  if (isData && TAKES_DATA.test(place)) return jsonIn(filled(value));

  const [list, other] = columns.filter((column) => Array.isArray(row.data(column)));
  if (list === undefined || TAKES_ANY_TEXT.test(place) || place.startsWith("answer.schema")) return text();
  if (!TAKES_LIST.test(place) || other !== undefined) {
    throw refuse(`"${other ?? list}" is a list, and \`${place}\` takes one text there. Use a column of texts.`);
  }
  return (row.data(list) as unknown[]).map((item) => {
    const spelt = typeof item === "string" ? item : JSON.stringify(item);
    return text((column) => (column === list ? spelt : row.cells[column]!));
  });
}

/** A schema takes any JSON, so its keywords and its `type` must say what a cell is. */
function fillSchema(schema: Record<string, unknown>, place: string, filling: Filling): Record<string, unknown> {
  const { row } = filling;
  const types = [schema["type"] ?? []].flat();
  const readings = (value: unknown): unknown[] => {
    const text = fillValue(value, `${place}.const`, filling);
    const column = soleColumnOf(value);
    if (column === undefined || typeof text !== "string" || schema["type"] === "string") return [text];
    const isNumeric = types.includes("number") || types.includes("integer");
    const typed = types.includes("boolean") ? truthOf(text) : isNumeric ? numberOf(text, row.separator) : undefined;
    const data = typed ?? row.data(column) ?? jsonIn(/^(true|false)$/i.test(text) ? text.toLowerCase() : text);
    return data === undefined ? [text] : [text, data];
  };
  const entries = Object.entries(schema).map(([key, value]): [string, unknown] => {
    const column = soleColumnOf(value);
    if (key === "enum" && Array.isArray(value)) return [key, [...new Set(value.flatMap(readings))]];
    if (column === undefined) return [key, fillValue(value, `${place}.${key}`, filling)];
    const [text, data] = readings(value);
    if (key === "const") return data === undefined ? [key, text] : ["enum", [text, data]];
    if (SCHEMA_NUMBER.test(key)) return [key, numberOf(row.cells[column]!, row.separator) ?? text];
    return [
      key,
      /^(pattern|title|description)$/.test(key) ? fillValue(value, `${place}.${key}`, filling) : (data ?? text),
    ];
  });
  return Object.fromEntries(entries);
}

/** Turns a text into the number, truth value or data that its place takes. False where it is none of those. */
function convert(check: object, { path, input, expected, message }: Problem, { separator }: DatasetRow): boolean {
  if (typeof input !== "string" || path.length === 0) return false;
  const takes = (...types: string[]): boolean => types.some((type) => expected?.includes(type));
  const data = takes("array", "object", "record") ? jsonIn(input) : undefined;
  const value =
    (takes("number", "int") || message?.startsWith("expected a number") ? numberOf(input, separator) : undefined) ??
    (takes("boolean") ? truthOf(input) : undefined) ??
    (typeof data === "object" ? data : undefined);
  const holder = path.slice(0, -1).reduce<object>((within, step) => Reflect.get(within, step), check);
  return value != null && Reflect.set(holder, path.at(-1)!, value);
}
