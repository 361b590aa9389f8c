import { mapValues } from "../../lib/collections.ts";
import { isObject } from "../../lib/input/json.ts";
import { GAP, excerpt } from "../../lib/text/cut.ts";
import type { ToolCall, TrajectoryEvent } from "./model.ts";
import { skillsLoadedBy } from "./skill-use.ts";

export const MOST_EVENTS = 20_000;
export const LONGEST_ANSWER = 1_000_000;
/** Checks read inputs, so each is kept whole while it fits in this many characters for them all. */
const INPUT_ROOM = 16_000_000;
/** For all outputs and messages. Each may take a sixteenth of what is left, and at least `SHORT`. */
const OUTPUT_ROOM = 2_000_000;
const SHORT = 240;

export type CallResult = Pick<ToolCall, "output" | "error" | "refused" | "skills">;

/** Gathers a trajectory's events as they come, in bounded memory however much an agent prints. */
export class Recorder {
  readonly events: TrajectoryEvent[] = [];
  /** Events were dropped, so a check on the steps could pass by accident. */
  overflowed = false;
  readonly #calls = new Map<string, { call: ToolCall; open: boolean }>();
  #keptInput = 0;
  #keptOutput = 0;

  message(text: string): void {
    if (text.trim() !== "" && this.#hasRoom()) this.events.push({ kind: "message", text: this.#keep(text) });
  }

  /** A call whose result comes later, under the same id. */
  begin(id: string, { tool, input }: Pick<ToolCall, "tool" | "input">): void {
    if (this.#calls.get(keyOf(id))?.open || !this.#hasRoom()) return;
    const call: ToolCall = { kind: "call", tool: excerpt(tool, SHORT) || "unknown", input: this.#keepInput(input) };
    this.events.push(call);
    this.#calls.set(keyOf(id), { call, open: true });
  }

  end(id: string, result: CallResult): void {
    const entry = this.#calls.get(keyOf(id));
    if (!entry?.open) return;
    entry.open = false;
    this.#settle(entry.call, result);
  }

  /** Replaces the result of a call that had seemed to succeed. */
  amend(id: string, resultOf: (output: string) => CallResult): void {
    const call = this.#calls.get(keyOf(id))?.call;
    if (!call || call.error !== undefined) return;
    const result = resultOf(call.output ?? "");
    delete call.output;
    delete call.skills;
    this.#settle(call, result);
  }

  #settle(call: ToolCall, { output, error, refused, skills }: CallResult): void {
    if (output !== undefined) call.output = this.#keep(output);
    if (error !== undefined) call.error = this.#keep(error);
    if (refused) call.refused = true;
    const loaded = skills ?? skillsLoadedBy(call);
    if (loaded !== undefined) call.skills = loaded.map((name) => excerpt(name, SHORT));
  }

  #hasRoom(): boolean {
    this.overflowed ||= this.events.length >= MOST_EVENTS;
    return !this.overflowed;
  }

  #keep(text: string): string {
    const kept = excerpt(text, Math.max(SHORT, (OUTPUT_ROOM - this.#keptOutput) / 16));
    this.#keptOutput += kept.length;
    return kept;
  }

  #keepInput(input: unknown): unknown {
    const data = clipData(input ?? null, Infinity);
    const text = JSON.stringify(data);
    if (this.#keptInput + text.length > INPUT_ROOM) return text.length > SHORT ? excerpt(text, SHORT) : data;
    this.#keptInput += text.length;
    return data;
  }
}

function keyOf(id: string): string {
  return excerpt(id, SHORT);
}

const DEEPEST = 32;

/** JSON data with its texts clipped and its nesting bounded, so that any later step can walk it. */
export function clipData(value: unknown, length: number, depth = 0): unknown {
  if (typeof value === "string") return excerpt(value, length);
  if (!Array.isArray(value) && !isObject(value)) return value;
  if (depth >= DEEPEST) return GAP;
  if (Array.isArray(value)) return value.map((item) => clipData(item, length, depth + 1));
  return mapValues(value, (item) => clipData(item, length, depth + 1));
}
