import type { Used } from "../../../agents/trajectory/prices.ts";

/** A span of OpenTelemetry's, or an observation or a trace of Langfuse's, in the same terms. */
export interface Span extends SpanKey {
  id: string;
  parent: string | undefined;
  /** In milliseconds. NaN is unknown. */
  start: number;
  end: number;
  error: string | undefined;
  /** As recorded: messages in any provider's form, or a tool's arguments and result. Undefined where they were not. */
  input: unknown;
  output: unknown;
  tool?: { name: string; callId: string | undefined };
  model?: string | undefined;
  used?: Used;
}

/** What joining spans into conversations needs. */
export interface SpanKey {
  trace: string;
  session: string | undefined;
  /** A `wrapper`, such as an agent's or a chain's span, may hold the user's message and the final answer. */
  kind: "model" | "tool" | "wrapper" | "other";
}

export interface SpanFormat {
  name: string;
  /** Given the start of a file. */
  recognises(head: string): boolean;
  /** Whether an object is one record, given the key of the list that it is in and how many values enclose it. */
  isRecord(listKey: string | undefined, depth: number, head: string): boolean;
  /** Throws `InputError` for a record that is none of this format's. */
  spansOf(record: Record<string, unknown>): Span[];
}

export interface Message {
  role: "user" | "assistant" | "other";
  text: string;
  calls: { id: string | undefined; name: string; input: unknown }[];
  results: { id: string | undefined; output: unknown; failed: boolean }[];
}
