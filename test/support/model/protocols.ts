import { DEALT } from "./script.ts";

export type Reply = { text: string } | { name: string; input: object; namespace?: string };

/** A provider's wire format. A reply is either one body or a stream of events. */
export interface Protocol {
  tools(request: any): { name: string; namespace?: string }[];
  results(request: any): number;
  whole(reply: Reply, request: any, id: string): object;
  stream(reply: Reply, request: any, id: string): object[];
  error(status: number, message: string, code?: string): object;
}

const { input, cached, output, thinking } = DEALT;
const openAiError = (_: number, message: string, code?: string) => ({ error: { message, type: code, code } });

/** OpenAI's two APIs differ only in their words for what went in and what came out. */
const openAiUsage = (read: string, written: string) => ({
  [`${read}_tokens`]: input,
  [`${read}_tokens_details`]: { cached_tokens: cached },
  [`${written}_tokens`]: output,
  [`${written}_tokens_details`]: { reasoning_tokens: thinking },
  total_tokens: input + output,
});

const anthropic: Protocol = {
  tools: (request) => request.tools ?? [],
  results: (request) =>
    request.messages.flatMap((each: any) => each.content).filter((part: any) => part.type === "tool_result").length,
  whole: (reply, request, id) => ({
    id,
    type: "message",
    role: "assistant",
    model: request.model,
    content: ["text" in reply ? { type: "text", ...reply } : { type: "tool_use", id: `toolu_${id}`, ...reply }],
    stop_reason: "text" in reply ? "end_turn" : "tool_use",
    usage: {
      input_tokens: input - cached,
      cache_read_input_tokens: cached,
      cache_creation_input_tokens: 0,
      output_tokens: output,
    },
  }),
  stream(reply, request, id) {
    const { content, stop_reason, usage, ...message } = this.whole(reply, request, id) as any;
    const [empty, delta] =
      "text" in reply
        ? [{ text: "" }, { type: "text_delta", text: reply.text }]
        : [{ input: {} }, { type: "input_json_delta", partial_json: JSON.stringify(reply.input) }];
    return [
      { type: "message_start", message: { ...message, content: [], usage: { ...usage, output_tokens: 1 } } },
      { type: "content_block_start", index: 0, content_block: { ...content[0], ...empty } },
      { type: "content_block_delta", index: 0, delta },
      { type: "content_block_stop", index: 0 },
      { type: "message_delta", delta: { stop_reason }, usage: { output_tokens: output } },
      { type: "message_stop" },
    ];
  },
  error: (_, message, code = "api_error") => ({ type: "error", error: { type: code, message } }),
};

const responses: Protocol = {
  tools: (request) =>
    (request.tools ?? []).flatMap(
      (tool: any) => tool.tools?.map(({ name }: any) => ({ name, namespace: tool.name })) ?? tool,
    ),
  results: (request) => request.input.filter((item: any) => item.type?.endsWith("_call_output")).length,
  whole: (reply, request, id) => ({
    id,
    created_at: 1,
    model: request.model,
    status: "completed",
    output: [
      "text" in reply
        ? { type: "message", id, role: "assistant", content: [{ type: "output_text", annotations: [], ...reply }] }
        : reply.name === "exec"
          ? { type: "custom_tool_call", id, call_id: `call_${id}`, name: "exec", ...reply.input }
          : {
              type: "function_call",
              id,
              call_id: `call_${id}`,
              status: "completed",
              name: reply.name,
              namespace: reply.namespace,
              arguments: JSON.stringify(reply.input),
            },
    ],
    usage: openAiUsage("input", "output"),
  }),
  stream(reply, request, id) {
    const response = this.whole(reply, request, id) as any;
    return [
      { type: "response.created", response: { ...response, output: [], usage: null } },
      { type: "response.output_item.done", output_index: 0, item: response.output[0] },
      { type: "response.completed", response },
    ];
  },
  error: openAiError,
};

const chat: Protocol = {
  tools: (request) => (request.tools ?? []).map((tool: any) => tool.function),
  results: (request) => request.messages.filter((each: any) => each.role === "tool").length,
  whole(reply, request, id) {
    const call = "text" in reply ? undefined : { name: reply.name, arguments: JSON.stringify(reply.input) };
    const message =
      "text" in reply
        ? { content: reply.text }
        : { tool_calls: [{ index: 0, id: `call_${id}`, type: "function", function: call }] };
    return {
      id,
      model: request.model,
      choices: [{ index: 0, message: { role: "assistant", ...message }, finish_reason: call ? "tool_calls" : "stop" }],
      usage: openAiUsage("prompt", "completion"),
    };
  },
  stream(reply, request, id) {
    const { choices, ...rest } = this.whole(reply, request, id) as any;
    return [{ ...rest, choices: [{ ...choices[0], message: undefined, delta: choices[0].message }] }];
  },
  error: openAiError,
};

const gemini: Protocol = {
  tools: (request) => (request.tools ?? []).flatMap((tool: any) => tool.functionDeclarations ?? []),
  results: (request) =>
    request.contents.flatMap((each: any) => each.parts).filter((part: any) => part.functionResponse).length,
  whole: (reply) => ({
    candidates: [
      {
        content: {
          role: "model",
          parts: ["text" in reply ? reply : { functionCall: { name: reply.name, args: reply.input } }],
        },
        finishReason: "STOP",
      },
    ],
    usageMetadata: {
      promptTokenCount: input,
      cachedContentTokenCount: cached,
      candidatesTokenCount: output - thinking,
      thoughtsTokenCount: thinking,
      totalTokenCount: input + output,
    },
  }),
  stream(reply, request, id) {
    return [this.whole(reply, request, id)];
  },
  error: (code, message, status) => ({ error: { code, message, status } }),
};

export function protocolOf(path: string) {
  if (path.endsWith("/v1/messages")) return anthropic;
  if (path.endsWith("/responses")) return responses;
  if (path.endsWith("/chat/completions")) return chat;
  return /:(streamG|g)enerateContent$/.test(path) ? gemini : undefined;
}
