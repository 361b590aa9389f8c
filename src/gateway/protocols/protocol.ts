import { isObject } from "../../lib/input/json.ts";

export type Json = Record<string, unknown>;

/** All that is particular to one provider's API. A reply that is not streamed is read as one event. */
export interface Protocol {
  path: RegExp;
  /** Takes a request apart, and leaves out the ids and metadata that the model does not see. */
  split(request: Json): { settings: Json; tools: unknown[]; system: unknown[]; messages: unknown[] };
  /** The results of tool calls that a request carries. */
  results(request: Json): ToolResult[];
  read(events: unknown[]): Reply;
  /** Where an event holds a piece of a text that is streamed, as `delta.text`. */
  pieces: string[];
}

export interface ToolResult {
  id: string;
  text: string;
  /** Only Anthropic's API says so. */
  failed?: boolean;
}

export interface Reply {
  model?: string;
  tokens?: Tokens;
  items: ({ text: string } | { id: string; name: string; input: unknown })[];
  /** It came to the end that its protocol defines, and was not cut short. */
  complete: boolean;
  /** An error that came after the status of 200. */
  error?: string;
}

/** `input` includes what was read from and written to the cache, and `output` includes thinking. */
export interface Tokens {
  input: number;
  cached: number;
  written: number;
  /** The part of `written` that is kept for an hour, at a higher price. */
  writtenForAnHour?: number;
  output: number;
  webSearches?: number;
  /** Some servers state it. */
  costUsd?: number;
}

export function without(value: unknown, ...keys: string[]): Json {
  return Object.fromEntries(Object.entries(isObject(value) ? value : {}).filter(([key]) => !keys.includes(key)));
}

/** A list as it is, and anything else that is there as a list of one. */
export function listOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : value == null ? [] : [value];
}

/** Replaces call ids with 1, 2, 3 …, which keeps each result with its call. */
export function callNumbering(): (value: unknown, key: string) => unknown {
  const numbers = new Map<unknown, number>();
  return (value, key) => {
    if (!isObject(value) || value[key] === undefined) return value;
    if (!numbers.has(value[key])) numbers.set(value[key], numbers.size + 1);
    return { ...value, [key]: numbers.get(value[key]) };
  };
}

/** Maps the items of one field, where that is a list. */
export function mapField(value: unknown, key: string, map: (item: unknown) => unknown): unknown {
  return isObject(value) && Array.isArray(value[key]) ? { ...value, [key]: value[key].map(map) } : value;
}

/** JSON where it is JSON, and otherwise the text. */
export function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}
