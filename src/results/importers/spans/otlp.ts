import { InputError } from "../../../lib/input/errors.ts";
import { isObject } from "../../../lib/input/json.ts";
import type { Span, SpanFormat } from "./model.ts";
import { type Fields, fieldsOf, firstFigure, firstText, listOf } from "./values.ts";

/** Each list has the names of the GenAI conventions, the AI SDK and OpenInference. The first that is set counts. */
const NAMES = {
  session: [
    "gen_ai.conversation.id",
    "session.id",
    "langfuse.session.id",
    ...["session", "conversation", "thread", "chat"].flatMap((name) =>
      ["Id", "_id"].map((ending) => `ai.telemetry.metadata.${name}${ending}`),
    ),
  ],
  model: ["gen_ai.response.model", "ai.response.model", "llm.model_name", "gen_ai.request.model", "ai.model.id"],
  inputTokens: [
    "gen_ai.usage.input_tokens",
    "gen_ai.usage.prompt_tokens",
    "ai.usage.inputTokens",
    "ai.usage.promptTokens",
    "llm.token_count.prompt",
  ],
  outputTokens: [
    "gen_ai.usage.output_tokens",
    "gen_ai.usage.completion_tokens",
    "ai.usage.outputTokens",
    "ai.usage.completionTokens",
    "llm.token_count.completion",
  ],
  cachedTokens: [
    "gen_ai.usage.cache_read.input_tokens",
    "ai.usage.inputTokenDetails.cacheReadTokens",
    "ai.usage.cachedInputTokens",
    "llm.token_count.prompt_details.cache_read",
  ],
  cacheWriteTokens: [
    "gen_ai.usage.cache_creation.input_tokens",
    "ai.usage.inputTokenDetails.cacheWriteTokens",
    "llm.token_count.prompt_details.cache_write",
  ],
  tool: ["gen_ai.tool.name", "ai.toolCall.name", "tool.name"],
  callId: ["gen_ai.tool.call.id", "ai.toolCall.id", "tool.id", "tool_call.id"],
  arguments: ["gen_ai.tool.call.arguments", "ai.toolCall.args", "input.value"],
  result: ["gen_ai.tool.call.result", "ai.toolCall.result", "output.value"],
};

const KINDS: [RegExp, Span["kind"]][] = [
  [/^(chat|text_completion|generate_content|LLM|ai\.\w+\.do(Generate|Stream))$/, "model"],
  [/^(execute_tool|TOOL|ai\.toolCall)$/, "tool"],
  [/^(invoke_agent|invoke_workflow|AGENT|CHAIN|ai\.(generate|stream)(Text|Object))$/, "wrapper"],
];

/** OpenTelemetry's JSON encoding, as an OTLP exporter posts it or the Collector's file exporter writes it. */
export const otlp: SpanFormat = {
  name: "OTLP",
  recognises: (head) => /"(resourceSpans|resource_spans|scopeSpans)"\s*:/.test(head),
  isRecord: (listKey) => listKey === "spans",
  spansOf(record) {
    const field = (camel: string, snake: string): unknown => record[camel] ?? record[snake];
    const [trace, id] = [firstText(field("traceId", "trace_id")), firstText(field("spanId", "span_id"))];
    if (trace === undefined || id === undefined) throw new InputError("this span has no traceId or spanId.");
    const attributes = attributesOf(record["attributes"]);
    const all = (name: keyof typeof NAMES): unknown[] => NAMES[name].map((key) => attributes[key]);
    const events = listOf(record["events"]).map((event) => ({
      name: String(fieldsOf(event)["name"]),
      attributes: attributesOf(fieldsOf(event)["attributes"]),
    }));
    const kind = kindOf(attributes);
    const span: Span = {
      trace,
      id,
      parent: firstText(field("parentSpanId", "parent_span_id")),
      session: firstText(...all("session")),
      kind,
      start: (firstFigure(field("startTimeUnixNano", "start_time_unix_nano")) || NaN) / 1e6,
      end: (firstFigure(field("endTimeUnixNano", "end_time_unix_nano")) || NaN) / 1e6,
      error: errorOf(fieldsOf(record["status"]), attributes, events),
      input: kind === "tool" ? all("arguments").find(isSet) : inputOf(attributes, events),
      output: kind === "tool" ? all("result").find(isSet) : outputOf(attributes, events),
    };
    if (kind === "tool") {
      const name = firstText(...all("tool"), record["name"])?.replace(/^execute_tool /, "") ?? "unknown";
      span.tool = { name, callId: firstText(...all("callId")) };
    } else if (kind === "model") {
      span.model = firstText(...all("model"));
      span.used = {
        inputTokens: firstFigure(...all("inputTokens")),
        cachedTokens: firstFigure(...all("cachedTokens")),
        cacheWriteTokens: firstFigure(...all("cacheWriteTokens")) ?? 0,
        outputTokens: firstFigure(...all("outputTokens")),
        costUsd: firstFigure(attributes["llm.cost.total"]),
      };
    }
    return [span];
  },
};

interface SpanEvent {
  name: string;
  attributes: Fields;
}

function kindOf(attributes: Fields): Span["kind"] {
  const marks = ["ai.operationId", "gen_ai.operation.name", "openinference.span.kind", "llm.request.type"];
  const operation = firstText(...marks.map((key) => attributes[key]));
  if (operation === undefined) return attributes["gen_ai.request.model"] === undefined ? "other" : "model";
  return KINDS.find(([pattern]) => pattern.test(operation))?.[1] ?? "other";
}

function inputOf(attributes: Fields, events: SpanEvent[]): unknown {
  const all = withEvents(attributes, events);
  const asEvents = events.flatMap(({ name, attributes: fields }) => {
    const role = /^gen_ai\.(user|assistant|system|tool)\.message$/.exec(name)?.[1];
    return role === undefined ? [] : { role, ...fields };
  });
  return [
    all["gen_ai.input.messages"],
    all["ai.prompt.messages"] ?? all["ai.prompt"],
    listUnder("llm.input_messages", all) ?? listUnder("gen_ai.prompt", all) ?? all["gen_ai.prompt"],
    asEvents.length > 0 ? asEvents : all["input.value"],
  ].find(isSet);
}

function outputOf(attributes: Fields, events: SpanEvent[]): unknown {
  const all = withEvents(attributes, events);
  const [text, calls] = [all["ai.response.text"] ?? all["ai.response.object"], all["ai.response.toolCalls"]];
  return [
    all["gen_ai.output.messages"],
    isSet(text ?? calls) ? { role: "assistant", content: text, tool_calls: calls } : undefined,
    listUnder("llm.output_messages", all) ?? listUnder("gen_ai.completion", all) ?? all["gen_ai.completion"],
    events.find(({ name }) => name === "gen_ai.choice")?.attributes ?? all["output.value"],
  ].find(isSet);
}

/** Messages may be on an event of the span, under the same names. */
function withEvents(attributes: Fields, events: SpanEvent[]): Fields {
  return events.length === 0
    ? attributes
    : (Object.assign({}, ...events.map((each) => each.attributes), attributes) as Fields);
}

function errorOf(status: Fields, attributes: Fields, events: SpanEvent[]): string | undefined {
  const type = attributes["error.type"];
  if (status["code"] !== 2 && status["code"] !== "STATUS_CODE_ERROR" && type === undefined) return undefined;
  const exception = events.find(({ name }) => name === "exception")?.attributes["exception.message"];
  return firstText(status["message"], exception, type) ?? "failed";
}

function attributesOf(list: unknown): Fields {
  const attributes: Fields = Object.create(null);
  for (const entry of listOf(list)) attributes[String(fieldsOf(entry)["key"])] = valueOf(fieldsOf(entry)["value"]);
  return attributes;
}

/** Unwraps `{ "stringValue": … }` and its like. */
function valueOf(wrapped: unknown): unknown {
  const [type = "", value] = Object.entries(fieldsOf(wrapped))[0] ?? [];
  if (type.startsWith("array")) return listOf(fieldsOf(value)["values"]).map(valueOf);
  if (type.startsWith("kvlist")) return { ...attributesOf(fieldsOf(value)["values"]) };
  return type.startsWith("int") && Number.isSafeInteger(Number(value)) ? Number(value) : value;
}

/** OpenInference names each item of a list by its type, which says nothing more. */
const ITEM_NAME = /(?<=\d)\.(message|message_content|tool_call)(?=\.)/g;

/** The list that flattened attributes spell out: `PREFIX.0.message.role`, `PREFIX.0.message.content`, … */
function listUnder(prefix: string, attributes: Fields): unknown {
  const tree: Fields = Object.create(null);
  for (const key in attributes) {
    if (!key.startsWith(`${prefix}.`) || !/\d/.test(key.charAt(prefix.length + 1))) continue;
    const steps = key
      .slice(prefix.length + 1)
      .replaceAll(ITEM_NAME, "")
      .split(".", 12);
    const last = steps.pop()!;
    let node = tree;
    for (const step of steps) node = isObject(node[step]) ? node[step] : (node[step] = Object.create(null) as Fields);
    node[last] = attributes[key];
  }
  return Object.keys(tree).length > 0 ? withLists(tree) : undefined;
}

function withLists(node: unknown): unknown {
  if (!isObject(node)) return node;
  const entries = Object.entries(node).map(([key, value]) => [key, withLists(value)] as const);
  return entries.every(([key]) => /^\d+$/.test(key)) ? entries.map(([, value]) => value) : Object.fromEntries(entries);
}

function isSet(value: unknown): boolean {
  return value != null;
}
