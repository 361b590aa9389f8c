import { mapValues } from "../../lib/collections.ts";
import { isObject } from "../../lib/input/json.ts";
import { excerpt } from "../../lib/text/cut.ts";
import { skillOf } from "./calls.ts";
import type { ToolCall, TrajectoryEvent } from "./model.ts";

export const MOST_EVENTS = 20_000;
export const LONGEST_ANSWER = 1_000_000;
const LONGEST_INPUT = 64_000;
const LONGEST_OUTPUT = 16_000;
/** Once this many characters of input, or of output, are kept, each further text keeps only `SHORT` of them. */
const ROOM = 2_000_000;
const SHORT = 240;

export type CallResult = Pick<ToolCall, "output" | "error" | "refused" | "skill">;

/** Gathers a trajectory's events as they come, in bounded memory however much an agent prints. */
export class Recorder {
  readonly events: TrajectoryEvent[] = [];
  /** Events were dropped, so a check on the steps could hold by accident. */
  overflowed = false;
  readonly #calls = new Map<string, { call: ToolCall; open: boolean }>();
  // Checks read inputs, so a flood of output must not use up their room.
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
    delete call.skill;
    this.#settle(call, result);
  }

  #settle(call: ToolCall, { output, error, refused, skill }: CallResult): void {
    if (output !== undefined) call.output = this.#keep(output);
    if (error !== undefined) call.error = this.#keep(error);
    if (refused) call.refused = true;
    const loaded = skill ?? skillOf(call);
    if (loaded !== undefined) call.skill = excerpt(loaded, SHORT);
  }

  #hasRoom(): boolean {
    this.overflowed ||= this.events.length >= MOST_EVENTS;
    return !this.overflowed;
  }

  #keep(text: string): string {
    const kept = excerpt(text, this.#keptOutput < ROOM ? LONGEST_OUTPUT : SHORT);
    this.#keptOutput += kept.length;
    return kept;
  }

  #keepInput(input: unknown): unknown {
    const length = this.#keptInput < ROOM ? LONGEST_INPUT : SHORT;
    const data = clipData(input ?? null, length);
    const text = JSON.stringify(data);
    // Very many short texts are as large as one long one.
    const tooWide = text.length > 4 * length;
    this.#keptInput += tooWide ? length : text.length;
    return tooWide ? excerpt(text, length) : data;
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
  if (depth >= DEEPEST) return "[nested too deeply]";
  if (Array.isArray(value)) return value.map((item) => clipData(item, length, depth + 1));
  return mapValues(value, (item) => clipData(item, length, depth + 1));
}
