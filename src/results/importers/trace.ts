import type { SavedStream } from "../../agents/saved-stream.ts";
import type { Used } from "../../agents/trajectory/prices.ts";

/** One conversation of an agent's in production. */
export interface Trace extends SavedStream {
  /** Where these are given, the trajectory's usage is their sum, each at its own model's prices. */
  modelCalls?: { model: string | null; used: Used }[];
  /** What the tracing was set to leave out, so that no check on it can pass. */
  unrecorded?: ("messages" | "steps" | "arguments")[];
}

/** A trace is read again each time that it is needed, so that only a few are ever in memory. */
export interface TraceSource {
  /** Its file as the user would write it, or its session or trace id. */
  name: string;
  read(): Trace;
}
