import { isObject } from "../../../lib/input/json.ts";
import type { Message } from "./model.ts";
import { type Fields, asText, decoded, fieldsOf, firstText, listOf } from "./values.ts";

const ROLES = new Map<unknown, Message["role"]>([
  ["user", "user"],
  ["human", "user"],
  ["assistant", "assistant"],
  ["model", "assistant"],
  ["ai", "assistant"],
  ["system", "other"],
  ["developer", "other"],
  ["tool", "other"],
  ["function", "other"],
]);
/** Where requests and replies keep their messages. */
const HOLDERS = [
  "messages",
  "choices",
  "candidates",
  "contents",
  "message",
  "new_message",
  "output",
  "input",
  "prompt",
];
/** Where an application's own request or reply keeps the user's message or the answer. */
const OWN_HOLDERS = {
  user: ["question", "query", "user_input", "text"],
  assistant: ["answer", "response", "reply", "text"],
};
/** What OpenInference and Langfuse put in place of text that they hide or drop. */
const MASKED = /^(__REDACTED__|<truncated due to size exceeding limit>)$/m;
const MESSAGE_LIST = /^\s*(\[\s*)?\{\s*"(role|parts|messages|choices|system)"/;
const CALL = /^(tool[_-]call|tool_use|function_call|server_tool_call)$/;
const RESULT = /^(tool[_-]result|tool_call_response|function_call_output|server_tool_call_response)$/;

/**
 * Reads messages in the forms of the GenAI conventions, the AI SDK, OpenAI, Anthropic, Gemini and LangChain. Bare text
 * is a message of `speaker`'s. A value of any other form gives none.
 */
export function messagesOf(recorded: unknown, speaker: Message["role"]): Message[] {
  const value = decoded(recorded);
  if (typeof value === "string") return value === "" ? [] : [{ role: speaker, text: value, calls: [], results: [] }];
  if (Array.isArray(value)) {
    // Anthropic's replies are often recorded as their list of content blocks.
    if (value.some(isTextBlock)) return [messageOf({ content: value }, speaker)];
    return value.flatMap((item) => messagesOf(item, speaker));
  }
  if (!isObject(value)) return [];
  if ("lc" in value) {
    const role = /^(human|ai|system|tool)/i.exec(String(listOf(value["id"]).at(-1)))?.[1]?.toLowerCase();
    return [messageOf({ ...fieldsOf(value["kwargs"]), role }, speaker)];
  }
  const { role, type, content, parts } = value;
  if (typeof role === "string" || ROLES.has(type)) return [messageOf(value, speaker)];
  if (isCall(value)) return [messageOf({ content: [value] }, "assistant")];
  if (RESULT.test(String(type))) return [messageOf({ content: [value] }, "other")];
  const holder = HOLDERS.find((key) => value[key] != null);
  if (holder !== undefined) return messagesOf(value[holder], speaker);
  if (isObject(content)) return messagesOf(content, speaker);
  return (content ?? parts) == null || type === "reasoning" ? [] : [messageOf(value, speaker)];
}

/** The messages in the input or output of a span that encloses a whole request. */
export function wrapperMessagesOf(recorded: unknown, speaker: keyof typeof OWN_HOLDERS): Message[] {
  const messages = messagesOf(recorded, speaker);
  if (isPartial(messages)) return [];
  if (messages.length > 0) return messages;
  const fields = fieldsOf(decoded(recorded));
  return messagesOf(firstText(...OWN_HOLDERS[speaker].map((key) => fields[key])), speaker);
}

/** Tracing masked a message, or cut their JSON short at a limit on an attribute's length. */
export function isPartial(messages: readonly Message[]): boolean {
  const isCutShort = (text: string): boolean => MESSAGE_LIST.test(text) && decoded(text) === text;
  return messages.some(({ role, text }) => role !== "other" && (MASKED.test(text) || isCutShort(text)));
}

function messageOf(fields: Fields, speaker: Message["role"]): Message {
  const named = fields["role"] ?? fields["type"];
  const role = named === undefined ? speaker : (ROLES.get(named) ?? "other");
  const content = fields["parts"] ?? fields["content"] ?? fields["contents"] ?? fields["text"] ?? [];
  const message: Message = { role, text: "", calls: [], results: [] };
  if ((named === "tool" || named === "function") && !listOf(content).some(isResult)) {
    const id = firstText(fields["tool_call_id"], fields["id"]);
    return { ...message, results: [{ id, output: content, failed: fields["status"] === "error" }] };
  }
  const texts: string[] = [];
  for (const part of [content].flat()) {
    const { type, text = fieldsOf(part)["content"], thought } = fieldsOf(part);
    if (typeof part === "string") texts.push(part);
    else if (isCall(part)) message.calls.push(callOf(part));
    else if (isResult(part)) message.results.push(resultOf(part));
    else if (thought === true || /reasoning|thinking/.test(String(type))) continue;
    else if (typeof text === "string") texts.push(text);
    else texts.push(typeof type === "string" ? `[${type}]` : asText(part));
  }
  const listed = [fields, fieldsOf(fields["additional_kwargs"])].map((each) => listOf(decoded(each["tool_calls"])));
  if (message.calls.length === 0) message.calls = listed.find((calls) => calls.length > 0)?.map(callOf) ?? [];
  message.text = texts.filter(Boolean).join("\n");
  return message;
}

function isTextBlock(part: unknown): boolean {
  const { type, role } = fieldsOf(part);
  return role === undefined && /^((in|out)put_)?text$/.test(String(type));
}

function isCall(part: unknown): boolean {
  const { type, functionCall, function_call, toolName } = fieldsOf(part);
  return CALL.test(String(type)) || Boolean(functionCall ?? function_call) || (type === undefined && Boolean(toolName));
}

function isResult(part: unknown): boolean {
  const { type, functionResponse, function_response } = fieldsOf(part);
  return RESULT.test(String(type)) || Boolean(functionResponse ?? function_response);
}

function callOf(part: unknown): Message["calls"][number] {
  const outer = fieldsOf(part);
  const call = { ...outer, ...fieldsOf(outer["function"] ?? outer["functionCall"] ?? outer["function_call"]) };
  return {
    id: firstText(call["toolCallId"], call["call_id"], call["id"]),
    name: firstText(call["toolName"], call["name"]) ?? "unknown",
    input: decoded(call["arguments"] ?? call["input"] ?? call["args"]),
  };
}

function resultOf(part: unknown): Message["results"][number] {
  const outer = fieldsOf(part);
  const result = { ...outer, ...fieldsOf(outer["functionResponse"] ?? outer["function_response"]) };
  const given = result["response"] ?? result["result"] ?? result["output"] ?? result["content"];
  // The AI SDK wraps a result, as { type: "error-text", value }.
  const { type, value } = "toolCallId" in result ? fieldsOf(given) : ({} as Fields);
  return {
    id: firstText(result["toolCallId"], result["tool_use_id"], result["call_id"], result["id"]),
    output: value ?? given,
    failed: result["is_error"] === true || /^(error|execution-denied)/.test(String(type)),
  };
}
