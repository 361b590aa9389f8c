import { at, contentAt, itemsAt, numberAt, textAt } from "../../agents/cli/json-fields.ts";
import { once } from "../../lib/collections.ts";
import {
  type Protocol,
  type Reply,
  type Tokens,
  callNumbering,
  listOf,
  mapField,
  parsed,
  without,
} from "./protocol.ts";

const UNSEEN = ["metadata", "client_metadata", "user", "safety_identifier", "prompt_cache_key"];

export const responses: Protocol = {
  path: /\/responses$/,
  pieces: ["delta"],

  split(request) {
    const number = callNumbering();
    // An item with nothing but an id refers to one that the provider has stored.
    const shown = (item: unknown): unknown =>
      Object.keys(without(item, "id", "type")).length > 0 ? number(without(item, "id"), "call_id") : item;
    return {
      settings: without(request, "tools", "instructions", "input", ...UNSEEN),
      tools: listOf(request["tools"]),
      system: listOf(request["instructions"]),
      messages: listOf(request["input"]).map(shown),
    };
  },

  results: (request) =>
    listOf(request["input"])
      .filter((item) => textAt(item, "type")?.endsWith("_call_output"))
      .map((item) => ({ id: textAt(item, "call_id") ?? "", text: contentAt(item, "output") })),

  read(events) {
    const last = events.findLast((event) => at(event, "response") ?? at(event, "output"));
    const response = at(last, "response") ?? last;
    const streamed = events.filter((event) => at(event, "type") === "response.output_item.done");
    const output = streamed.length > 0 ? streamed.map((event) => at(event, "item")) : itemsAt(response, "output");
    const failure = events.find((event) => at(event, "type") === "error");
    return {
      model: textAt(response, "model"),
      tokens: openAiTokens(at(response, "usage")),
      items: output.flatMap(itemsOf),
      complete:
        last !== undefined && (last === response || /\.(completed|incomplete)$/.test(textAt(last, "type") ?? "")),
      error: errorOf(at(response, "error") ?? at(failure, "error") ?? failure),
    };
  },
};

function itemsOf(item: unknown): Reply["items"] {
  const type = textAt(item, "type") ?? "";
  if (type === "message") return [{ text: contentAt(item, "content") }];
  if (!type.endsWith("_call")) return [];
  const input = at(item, "arguments") ?? at(item, "input") ?? at(item, "action") ?? at(item, "operation");
  return [
    {
      id: textAt(item, "call_id") ?? textAt(item, "id") ?? "",
      name: textAt(item, "name") ?? type.replace(/_call$/, ""),
      input: typeof input === "string" ? parsed(input) : input,
    },
  ];
}

export const chat: Protocol = {
  path: /\/chat\/completions$/,
  pieces: ["choices.0.delta.tool_calls.0.function.arguments", "choices.0.delta.content"],

  split(request) {
    const number = callNumbering();
    return {
      settings: without(request, "tools", "messages", ...UNSEEN),
      tools: listOf(request["tools"]),
      system: [],
      messages: listOf(request["messages"]).map((message) =>
        mapField(number(message, "tool_call_id"), "tool_calls", (call) => number(call, "id")),
      ),
    };
  },

  results: (request) =>
    listOf(request["messages"])
      .filter((message) => at(message, "role") === "tool")
      .map((message) => ({ id: textAt(message, "tool_call_id") ?? "", text: contentAt(message, "content") })),

  read(events) {
    const reply: Reply = { items: [], complete: false };
    const calls = new Map<number, { id: string; name: string; input: string }>();
    let text = "";
    for (const event of events) {
      reply.model ||= textAt(event, "model");
      reply.tokens = openAiTokens(at(event, "usage")) ?? reply.tokens;
      reply.error ??= errorOf(at(event, "error"));
      const choice = itemsAt(event, "choices").find((each) => !numberAt(each, "index"));
      const message = at(choice, "delta") ?? at(choice, "message");
      text += textAt(message, "content") ?? "";
      for (const [place, piece] of itemsAt(message, "tool_calls").entries()) {
        const call = once(calls, numberAt(piece, "index") ?? place, () => ({ id: "", name: "", input: "" }));
        call.id ||= textAt(piece, "id") ?? "";
        call.name ||= textAt(piece, "function.name") ?? textAt(piece, "custom.name") ?? "";
        call.input += textAt(piece, "function.arguments") ?? textAt(piece, "custom.input") ?? "";
      }
      reply.complete ||= event === "[DONE]" || Boolean(at(choice, "finish_reason") ?? at(choice, "message"));
    }
    return {
      ...reply,
      items: [{ text }, ...[...calls.values()].map((call) => ({ ...call, input: parsed(call.input) }))],
    };
  },
};

/** The two APIs, and those for embeddings and compaction, differ only in their field names for input and output. */
export function openAiTokens(usage: unknown): Tokens | undefined {
  const count = (...paths: string[]): number | undefined =>
    paths.map((path) => numberAt(usage, path)).find((value) => value !== undefined);
  const input = count("input_tokens", "prompt_tokens");
  if (input === undefined) return undefined;
  return {
    input,
    cached: count("input_tokens_details.cached_tokens", "prompt_tokens_details.cached_tokens") ?? 0,
    written: count("input_tokens_details.cache_write_tokens", "prompt_tokens_details.cache_write_tokens") ?? 0,
    output: count("output_tokens", "completion_tokens") ?? 0,
    costUsd: count("cost"),
  };
}

function errorOf(error: unknown): string | undefined {
  if (error == null) return undefined;
  return `${textAt(error, "code") ?? textAt(error, "type") ?? "error"}: ${textAt(error, "message") ?? JSON.stringify(error)}`;
}
