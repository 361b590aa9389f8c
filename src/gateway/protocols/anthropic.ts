import { at, contentAt, itemsAt, numberAt, textAt } from "../../agents/cli/json-fields.ts";
import { isObject } from "../../lib/input/json.ts";
import {
  type Json,
  type Protocol,
  type Reply,
  type Tokens,
  callNumbering,
  listOf,
  mapField,
  parsed,
  without,
} from "./protocol.ts";

/** Claude Code sends this as system text, and the API strips it. */
const BILLING = /^x-anthropic-billing-header:[^\n]*$/;

const uncached = (block: unknown): unknown => (isObject(block) ? without(block, "cache_control") : block);

const MOST_CACHE_MARKS = 4;

/** The model sees no cache marks, but the API refuses a request with too many, or with one of an unknown kind. */
function refusedMarks(request: Json): Json {
  const contents = listOf(request["messages"]).flatMap((message) => listOf(at(message, "content")));
  const blocks = [request, ...listOf(request["tools"]), ...listOf(request["system"]), ...contents];
  const marks = blocks.flatMap((block) => at(block, "cache_control") ?? []);
  const isKnown = (mark: unknown): boolean =>
    at(mark, "type") === "ephemeral" && /^(5m|1h)$/.test(textAt(mark, "ttl") ?? "5m");
  return marks.length <= MOST_CACHE_MARKS && marks.every(isKnown) ? {} : { cache_control: marks };
}

/** A text means the same as a list of one block, and clients switch between them to place a cache mark. */
const blocksOf = (content: unknown): unknown[] =>
  typeof content === "string" ? [{ type: "text", text: content }] : listOf(content);

export const anthropic: Protocol = {
  path: /\/messages$/,
  pieces: ["delta.text", "delta.partial_json", "delta.thinking"],

  split(request) {
    const number = callNumbering();
    const shown = (block: unknown): unknown =>
      mapField(number(number(uncached(block), "id"), "tool_use_id"), "content", uncached);
    return {
      settings: {
        ...without(request, "tools", "system", "messages", "metadata", "cache_control"),
        ...refusedMarks(request),
      },
      tools: listOf(request["tools"]).map(uncached),
      system: blocksOf(request["system"])
        .filter((block) => !BILLING.test(textAt(block, "text") ?? ""))
        .map(uncached),
      messages: listOf(request["messages"]).map((message) => ({
        ...without(message, "content"),
        content: blocksOf(at(message, "content")).map(shown),
      })),
    };
  },

  results: (request) =>
    listOf(request["messages"])
      .flatMap((message) => itemsAt(message, "content"))
      .filter((block) => at(block, "type") === "tool_result")
      .map((block) => ({
        id: textAt(block, "tool_use_id") ?? "",
        text: contentAt(block, "content"),
        failed: at(block, "is_error") === true,
      })),

  read(events) {
    const reply: Reply = { items: [], complete: false };
    const blocks = new Map<unknown, { block: unknown; streamed: string }>();
    let usage: Json = {};
    for (const event of events) {
      const type = at(event, "type");
      const message = at(event, "message") ?? event;
      reply.model ??= textAt(message, "model");
      const counts = Object.entries(without(at(message, "usage"))).filter(([, count]) => count !== null);
      usage = { ...usage, ...Object.fromEntries(counts) };
      for (const [index, block] of itemsAt(message, "content").entries()) blocks.set(index, { block, streamed: "" });
      const open = blocks.get(at(event, "index"));
      if (type === "content_block_start") {
        blocks.set(at(event, "index"), { block: at(event, "content_block"), streamed: "" });
      } else if (open) open.streamed += textAt(event, "delta.text") ?? textAt(event, "delta.partial_json") ?? "";
      if (type === "error") reply.error = `${textAt(event, "error.type")}: ${textAt(event, "error.message")}`;
      reply.complete ||= type === "message_stop" || type === "message";
    }
    for (const { block, streamed } of blocks.values()) {
      const [id = "", name] = [textAt(block, "id"), textAt(block, "name")];
      if (at(block, "type") === "text") reply.items.push({ text: (textAt(block, "text") ?? "") + streamed });
      else if (name) reply.items.push({ id, name, input: streamed ? parsed(streamed) : at(block, "input") });
    }
    return { ...reply, tokens: tokensOf(usage) };
  },
};

function tokensOf(usage: Json): Tokens | undefined {
  const count = (path: string): number => numberAt(usage, path) ?? 0;
  if (numberAt(usage, "input_tokens") === undefined) return undefined;
  const [cached, written] = [count("cache_read_input_tokens"), count("cache_creation_input_tokens")];
  return {
    input: count("input_tokens") + cached + written,
    cached,
    written,
    writtenForAnHour: count("cache_creation.ephemeral_1h_input_tokens"),
    output: count("output_tokens"),
    webSearches: count("server_tool_use.web_search_requests"),
  };
}
