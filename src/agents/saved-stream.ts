import { InputError } from "../lib/input/errors.ts";
import type { Adapter } from "./cli/adapter.ts";
import { ADAPTERS } from "./cli/adapters.ts";
import { at, numberAt, parseLine } from "./cli/json-fields.ts";
import { StreamState } from "./cli/stream-state.ts";
import type { Trajectory } from "./trajectory/model.ts";
import { MOST_EVENTS } from "./trajectory/recorder.ts";

export interface SavedStream {
  trajectory: Trajectory;
  /** `error`: the provider failed, or the stream is cut short. `fail`: the agent gave up. */
  ending: "finished" | "fail" | "error";
  cause?: string;
  /** From the first timestamp to the last, or as the CLI states it. */
  seconds: number | null;
}

/**
 * Reads the saved JSON output of one of the agent CLIs. Undefined for any other text. `servers` are the MCP servers'
 * names, without which OpenCode's `server_tool` cannot be split.
 */
export function readStream(text: string, servers: string[] = []): SavedStream | undefined {
  const lines = text.replace(/^\uFEFF/, "").split("\n");
  const [name, adapter] = recognise(lines) ?? [];
  if (name === undefined || !adapter) return undefined;
  const stream = new StreamState(servers);
  let [first, last] = [Infinity, -Infinity];
  let stated: number | undefined;
  for (const line of lines) {
    const event = parseLine(line);
    adapter.read(event, stream);
    stated = numberAt(event, "duration_ms") ?? stated;
    const time = timeOf(event);
    if (!Number.isNaN(time)) [first, last] = [Math.min(first, time), Math.max(last, time)];
  }
  if (stream.recorder.overflowed) {
    throw new InputError(`this stream is over the limit of ${MOST_EVENTS} steps and messages. Split it.`);
  }
  const ms = stated ?? last - first;
  return { trajectory: stream.trajectory(name), seconds: ms > 0 ? ms / 1000 : null, ...endingOf(stream) };
}

function recognise(lines: string[]): [string, Adapter] | undefined {
  for (const line of lines) {
    const event = parseLine(line);
    const found = event === undefined ? undefined : Object.entries(ADAPTERS).find(([, each]) => each.prints(event));
    if (found) return found;
  }
  return undefined;
}

function endingOf({ gaveUp, trouble, completed }: StreamState): Pick<SavedStream, "ending" | "cause"> {
  if (gaveUp !== undefined) return { ending: "fail", cause: gaveUp };
  if (trouble) return { ending: trouble.kind === "agent" ? "fail" : "error", cause: trouble.message };
  return completed ? { ending: "finished" } : { ending: "error", cause: "the stream is cut short" };
}

function timeOf(event: unknown): number {
  const stamp = at(event, "timestamp");
  return typeof stamp === "string" || typeof stamp === "number" ? new Date(stamp).getTime() : NaN;
}
