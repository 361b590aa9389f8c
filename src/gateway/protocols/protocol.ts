import { isObject } from "../../lib/input/json.ts";

export type Json = Record<string, unknown>;

/** The parts that are specific to one provider's API. A reply that is not streamed is read as one event. */
export interface Protocol {
  path: RegExp;
  /** Splits a request into parts, and leaves out the ids and metadata that the model does not see. */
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
  /** OpenAI's APIs have no such flag. */
  failed?: boolean;
}

export interface Reply {
  model?: string;
  tokens?: Tokens;
  items: ({ text: string } | { id: string; name: string; input: unknown })[];
  /** The reply has its protocol's final event. */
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

/** Wraps a single value in a list. Null and undefined become an empty list. */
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

/** Parses JSON, or returns the text if it is not JSON. */
export function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}
