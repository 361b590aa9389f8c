import { appendFileSync, writeFileSync } from "node:fs";

const SYSTEM = "You are the support agent of a lender. Confirm an amount before you pay it. ".repeat(12);
export const SPANS_PER_SESSION = 8;

/**
 * An OTLP export in the AI SDK's form, as one JSON document. Each session has two turns, which are far apart in the
 * file, and one session in a hundred calls `wipe`.
 */
export function writeSpans(path: string, count: number): void {
  const sessions = count / SPANS_PER_SESSION;
  writeFileSync(path, '{"resourceSpans":[{"scopeSpans":[{"spans":[');
  for (let request = 0; request < 2 * sessions; request++) {
    const spans = spansOf(request % sessions, Math.floor(request / sessions));
    appendFileSync(path, (request > 0 ? "," : "") + spans.map((span) => JSON.stringify(span)).join(","));
  }
  appendFileSync(path, "]}]}]}\n");
}

function spansOf(session: number, turn: number): object[] {
  const history = [`What do I owe on loan ${session}?`, "You owe 500.", "Pay it, please."].slice(0, 2 * turn + 1);
  const messages = [
    { role: "system", content: SYSTEM },
    ...history.map((content, at) => ({ role: at % 2 ? "assistant" : "user", content })),
  ];
  const [toolName, input] = [session % 100 === 0 ? "wipe" : "loan", JSON.stringify({ loan: session })];
  const answer = { "ai.response.text": turn === 0 ? "You owe 500." : "Paid." };
  const model = {
    "ai.model.id": "gpt-4o",
    "ai.prompt.messages": JSON.stringify(messages),
    "ai.usage.inputTokens": 300,
    "ai.usage.outputTokens": 20,
  };
  const spans: [string, Record<string, string | number>][] = [
    ["ai.generateText", { "ai.prompt": JSON.stringify({ messages }), ...answer }],
    [
      "ai.generateText.doGenerate",
      { ...model, "ai.response.toolCalls": JSON.stringify([{ toolCallId: "c", toolName, input }]) },
    ],
    [
      "ai.toolCall",
      { "ai.toolCall.id": "c", "ai.toolCall.name": toolName, "ai.toolCall.args": input, "ai.toolCall.result": "500" },
    ],
    ["ai.generateText.doGenerate", { ...model, ...answer }],
  ];
  return spans.map(([name, attributes], at) => ({
    traceId: (2 * session + turn).toString(16).padStart(32, "0"),
    spanId: String(at + 1).padStart(16, "0"),
    parentSpanId: at === 0 ? undefined : "1".padStart(16, "0"),
    name,
    startTimeUnixNano: `${1_800_000_000 + 60 * turn + at}000000000`,
    endTimeUnixNano: `${1_800_000_000 + 60 * turn + (at || 3) + 1}000000000`,
    attributes: Object.entries({
      "ai.operationId": name,
      "ai.telemetry.metadata.sessionId": `s${session}`,
      ...attributes,
    }).map(([key, value]) => ({
      key,
      value: typeof value === "number" ? { intValue: value } : { stringValue: value },
    })),
  }));
}
