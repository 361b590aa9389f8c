import { skillOf } from "./calls.ts";
import { clip, clipData } from "./clip.ts";
import type { ToolCall, TrajectoryEvent } from "./model.ts";

export const MOST_EVENTS = 20_000;
export const LONGEST_ANSWER = 1_000_000;
const LONGEST_INPUT = 64_000;
const LONGEST_OUTPUT = 16_000;
/** Once this many characters are kept, each further text keeps only `SHORT` of them. */
const ROOM = 4_000_000;
const SHORT = 400;

export type CallResult = Pick<ToolCall, "output" | "error" | "refused" | "skill">;

/** Gathers a trajectory's events as they come, in bounded memory however much an agent prints. */
export class Recorder {
  readonly events: TrajectoryEvent[] = [];
  /** Events were dropped, so a check on the steps could hold by accident. */
  overflowed = false;
  readonly #open = new Map<string, ToolCall>();
  #kept = 0;

  message(text: string): void {
    if (text.trim() !== "" && this.#hasRoom()) this.events.push({ kind: "message", text: this.#keep(text) });
  }

  /** A call whose result comes later, under the same id. */
  begin(id: string, { tool, input }: Pick<ToolCall, "tool" | "input">): void {
    if (this.#open.has(id) || !this.#hasRoom()) return;
    const call: ToolCall = { kind: "call", tool: clip(tool, SHORT), input: this.#keepInput(input) };
    this.events.push(call);
    this.#open.set(id, call);
  }

  end(id: string, { output, error, refused, skill }: CallResult): ToolCall | undefined {
    const call = this.#open.get(id);
    if (!call) return undefined;
    this.#open.delete(id);
    if (output !== undefined) call.output = this.#keep(output);
    if (error !== undefined) call.error = this.#keep(error);
    if (refused) call.refused = true;
    const loaded = skill ?? skillOf(call);
    if (loaded !== undefined) call.skill = clip(loaded, SHORT);
    return call;
  }

  call(call: Pick<ToolCall, "tool" | "input">, result: CallResult): void {
    this.begin("", call);
    this.end("", result);
  }

  #hasRoom(): boolean {
    this.overflowed ||= this.events.length >= MOST_EVENTS;
    return !this.overflowed;
  }

  #keep(text: string, length = LONGEST_OUTPUT): string {
    const kept = clip(text, this.#kept < ROOM ? length : SHORT);
    this.#kept += kept.length;
    return kept;
  }

  #keepInput(input: unknown): unknown {
    const full = this.#kept >= ROOM;
    const data = clipData(input ?? null, full ? SHORT : LONGEST_INPUT);
    const text = JSON.stringify(data);
    if (text.length > 4 * (full ? SHORT : LONGEST_INPUT)) return this.#keep(text, LONGEST_INPUT);
    this.#kept += text.length;
    return data;
  }
}
