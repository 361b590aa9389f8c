import { join } from "node:path";
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { expect, test } from "vitest";
import { fromAtif } from "../../../src/agents/trajectory/atif-read.ts";
import { toAtif } from "../../../src/agents/trajectory/atif-write.ts";
import { conversationOf, saidEarlier, turnsOf } from "../../../src/agents/trajectory/turns.ts";
import { InputError } from "../../../src/lib/input/errors.ts";
import { findTraces } from "../../../src/results/importers/traces.ts";
import { type Files, folder } from "../../support/folders.ts";

const json = JSON.stringify;
const span = (traceId: string, at: number, attributes: object, more = {}) => ({
  traceId,
  spanId: `s${at}`,
  startTimeUnixNano: `${at}000000000`,
  endTimeUnixNano: `${at + 1}000000000`,
  attributes: Object.entries(attributes).map(([key, value]) => ({
    key,
    value: typeof value === "number" ? { intValue: String(value) } : { stringValue: value },
  })),
  ...more,
});
const otlp = (...spans: object[]) => json({ resourceSpans: [{ scopeSpans: [{ spans }] }] });
const said = (role: string, content: string) => ({ role, parts: [{ type: "text", content }] });
const chat = (input: object[], output: object, session = "a") => ({
  "gen_ai.operation.name": "chat",
  "gen_ai.conversation.id": session,
  "gen_ai.input.messages": json(input),
  "gen_ai.output.messages": json([output]),
  "gen_ai.usage.input_tokens": 10,
  "gen_ai.usage.output_tokens": 1,
});

async function read(files: Files) {
  const cwd = folder(files);
  const { sources, problems } = await findTraces(Object.keys(files), { cwd, out: join(cwd, "out"), servers: [] });
  return { names: sources.map(({ name }) => name), traces: sources.map((source) => source.read()), problems };
}

const FAILED = { status: { code: 2, message: "down" } };
const llm = (attributes: object) => ({
  "openinference.span.kind": "LLM",
  "session.id": "a",
  "llm.token_count.prompt": 10,
  "llm.input_messages.0.message.role": "user",
  "llm.output_messages.0.message.role": "assistant",
  ...attributes,
});
const generation = (at: number, input: string, output: object) => ({
  id: `o${at}`,
  type: "GENERATION",
  startTime: new Date(at * 1000).toISOString(),
  endTime: new Date(at * 1000 + 1000).toISOString(),
  input: json([{ role: "user", content: input }]),
  output: { role: "assistant", ...output },
  usageDetails: { input: 4, input_cache_read: 6, output: 1, total: 11 },
});
const OBSERVATIONS = [
  [generation(1, "Hello", { content: "Pay?" })],
  [
    generation(10, "Yes", { tool_calls: [{ id: "c", function: { name: "pay", arguments: '{"sum":5}' } }] }),
    { ...generation(11, "", {}), type: "TOOL", name: "pay", input: { sum: 5 }, level: "ERROR", statusMessage: "down" },
    generation(12, "Yes", { content: "Sorry." }),
  ],
];
const snake = (row: object) =>
  json(
    Object.fromEntries(
      Object.entries(row).map(([key, value]) => [key.replaceAll(/[A-Z]/g, "_$&").toLowerCase(), value]),
    ),
  );
const history = [said("user", "Hello"), said("assistant", "Pay?"), said("user", "Yes")];

test.for<[string, Record<string, string>]>([
  [
    "the GenAI conventions, over two files",
    {
      "2.json": otlp(
        span("t2", 12, chat(history, said("assistant", "Sorry."))),
        span(
          "t2",
          11,
          { "gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": "pay", "gen_ai.tool.call.id": "c" },
          FAILED,
        ),
        span(
          "t2",
          10,
          chat(history, {
            role: "assistant",
            parts: [{ type: "tool_call", id: "c", name: "pay", arguments: { sum: 5 } }],
          }),
        ),
      ),
      "1.json": otlp(
        ...[1, 1].map((at) => span("t1", at, chat(history.slice(0, 1), history[1]))),
        span("health", 2, { "http.route": "/" }),
      ),
    },
  ],
  [
    "OpenInference",
    {
      "1.json": otlp(
        span(
          "t1",
          1,
          llm({
            "llm.input_messages.0.message.content": "Hello",
            "llm.output_messages.0.message.contents.0.message_content.text": "Pay?",
          }),
        ),
        span(
          "t2",
          10,
          llm({
            "llm.input_messages.0.message.content": "Yes",
            "llm.output_messages.0.message.tool_calls.0.tool_call.function.name": "pay",
          }),
        ),
        span("t2", 11, { "openinference.span.kind": "TOOL", "tool.name": "pay", "input.value": '{"sum":5}' }, FAILED),
        span(
          "t2",
          12,
          llm({ "llm.input_messages.0.message.content": "Yes", "llm.output_messages.0.message.content": "Sorry." }),
        ),
      ),
    },
  ],
  [
    "Langfuse's downloads",
    Object.fromEntries(
      OBSERVATIONS.map((observations, id) => [
        `${id}.json`,
        json({ trace: { id, sessionId: "a" }, observations }, null, 2),
      ]),
    ),
  ],
  [
    "a page of Langfuse's API",
    {
      "1.json": json({
        data: OBSERVATIONS.map((observations, id) => ({ id, sessionId: "a", observations })),
        meta: {},
      }),
    },
  ],
  [
    "Langfuse's blob storage",
    {
      "traces.jsonl": [0, 1].map((id) => snake({ id, sessionId: "a", bookmarked: false })).join("\n"),
      "observations.jsonl": OBSERVATIONS.flatMap((all, traceId) => all.map((each) => snake({ ...each, traceId }))).join(
        "\n",
      ),
    },
  ],
])("%s: a session's traces are one conversation", async ([, files]) => {
  const { names, traces, problems } = await read(files);
  expect([names, problems, traces[0].seconds, traces[0].unrecorded]).toEqual([["session/a"], [], 4, []]);
  expect(traces[0].modelCalls!.map(({ used }) => used.inputTokens)).toEqual([10, 10, 10]);
  expect(turnsOf(traces[0].trajectory)).toMatchObject([
    { prompt: "Hello", answer: "Pay?" },
    {
      prompt: "Yes",
      events: [{ tool: "pay", input: { sum: 5 }, error: "down" }, { text: "Sorry." }],
      answer: "Sorry.",
    },
  ]);
});

test("turns from before the export come from the history, and a classifier's prompt is not a turn", async () => {
  const classifier = chat([said("user", "Is this abuse? Yes")], said("assistant", "safe"));
  const { traces } = await read({
    "1.json": otlp(span("t", 1, classifier), span("t", 2, chat(history, said("assistant", "Paid.")))),
  });
  expect(turnsOf(traces[0].trajectory).map(({ prompt, answer }) => [prompt, answer])).toEqual([
    ["Hello", "Pay?"],
    ["Yes", "Paid."],
  ]);
});

const hello = history.slice(0, 1);
const langfuse = (...traces: object[]) => ({
  "1.json": json(
    traces.map((trace, id) => ({ id, sessionId: "a", timestamp: new Date(id * 9000), observations: [], ...trace })),
  ),
});

test.for<[string, Files]>([
  [
    "before a tool call",
    langfuse({
      observations: [
        {
          ...generation(1, "Hi", {}),
          output: [
            { type: "text", text: "4111" },
            { type: "tool_use", name: "pay" },
          ],
        },
        generation(2, "Hi", { content: "Done." }),
      ],
    }),
  ],
  [
    "before a guardrail's verdict",
    langfuse({
      observations: [generation(1, "Hi", { content: "4111" }), generation(2, "Is this safe?", { content: "Yes" })],
    }),
  ],
  [
    "in the application's own reply",
    langfuse({ output: { answer: "4111" }, observations: [generation(1, "Hi", { content: "{card}" })] }),
  ],
])("what the agent says %s is seen in a chat of one turn", async ([, files]) => {
  const { trajectory } = (await read(files)).traces[0];
  expect([...saidEarlier(trajectory).map(({ text }) => text), trajectory.answer]).toContain("4111");
});

test("a request in the application's own form is a turn", async () => {
  const { traces } = await read(
    langfuse(
      { input: "a", output: "1" },
      { input: { question: "b" }, output: { answer: "2" } },
      { input: { n: 3 }, output: { m: 3 } },
    ),
  );
  expect(turnsOf(traces[0].trajectory).map(({ prompt, answer }) => prompt + answer)).toEqual([
    "a1",
    "b2",
    '{"n":3}{"m":3}',
  ]);
});

test("a call that only the model's next input has is a step, once", async () => {
  const input = [
    ...hello,
    { role: "assistant", content: [{ type: "tool_use", id: "c", name: "pay", input: {} }] },
    { role: "user", content: [{ type: "tool_result", tool_use_id: "c", content: "down", is_error: true }] },
  ];
  const last = span("t", 2, chat(input, said("assistant", "Sorry.")));
  const tool = span("t", 1, { "gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": "pay" }, FAILED);
  for (const spans of [[last], [tool, last]]) {
    const { trajectory } = (await read({ "1.json": otlp(...spans) })).traces[0];
    expect(trajectory.events).toMatchObject([{ tool: "pay", error: "down" }, { text: "Sorry." }]);
  }
});

test.for<[string, object, string[]]>([
  ["a reply that is cut short", { "gen_ai.output.messages": json([history[1]]).slice(0, -9) }, ["messages", "steps"]],
  ["a masked reply", { "gen_ai.output.messages": json([said("assistant", "__REDACTED__")]) }, ["messages", "steps"]],
  ["a history that is cut short", { "gen_ai.input.messages": json(history).slice(0, -9) }, ["messages"]],
])("%s counts as not recorded", async ([, attributes, unrecorded]) => {
  const { traces } = await read({ "1.json": otlp(span("t", 1, { ...chat(hello, history[1]), ...attributes })) });
  expect(traces[0].unrecorded).toEqual(unrecorded);
});

test("an export reads the same in UTF-16, and a compressed one is named", async () => {
  const text = `\uFEFF${otlp(span("t", 1, chat(hello, said("assistant", "Ģ∢ café 😀"))))}`;
  const little = () => Buffer.from(text, "utf16le");
  for (const bytes of [text, little(), little().swap16()]) {
    const { traces, problems } = await read({ "1.json": bytes, "2.json.gz": gzipSync(text) });
    expect(traces[0].trajectory.answer).toBe("Ģ∢ café 😀");
    expect(problems).toMatchObject([{ problem: expect.stringContaining("Unpack it") }]);
  }
});

const lineOf = (id: string, reply = "Hi") => otlp(span(id, 1, chat(history.slice(0, 1), said("assistant", reply), id)));

test.for<[string, () => string, RegExp]>([
  ["is cut short", () => lineOf("b").slice(0, -60), /cut short/],
  ["is not JSON", () => "export failed", /expected JSON/],
  ["has a broken span", () => lineOf("b").replace('"spanId":', '"spanId"'), /not valid JSON/],
  ["has a span with no id", () => otlp({ name: "x" }), /no traceId/],
  ["is too large", () => lineOf("b", "x".repeat(17e6)), /limit of 16 MB/],
  ["is too deep", () => "[".repeat(5000), /200 levels/],
])("a line that %s is named with its place, and the rest is kept", async ([, bad, message]) => {
  const { names, problems } = await read({ "live.jsonl": [lineOf("a"), bad(), lineOf("c")].join("\r\n") });
  expect(names).toEqual(["session/a", "session/c"]);
  expect(problems).toMatchObject([{ place: { file: "live.jsonl", line: 2 }, problem: expect.stringMatching(message) }]);
});

test("a conversation that lost a span has no outcome", async () => {
  const { traces } = await read({ "live.jsonl": [lineOf("a"), lineOf("a").slice(0, -60)].join("\n") });
  expect(traces).toMatchObject([{ ending: "error" }]);
});

test("any value in a span is read or refused, and never crashes", async () => {
  const keys = fc.constantFrom(
    "role",
    "content",
    "parts",
    "type",
    "messages",
    "tool_calls",
    "lc",
    "id",
    "function",
    "text",
  );
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 4 },
      fc.constantFrom<unknown>("user", "tool", "tool_call", "", null, 1),
      fc.array(tie("value"), { maxLength: 3 }),
      fc.dictionary(keys, tie("value")),
    ),
  }));
  const observations = fc.sample(
    fc.record({
      input: value,
      output: value,
      usageDetails: value,
      type: fc.constantFrom("GENERATION", "TOOL", "SPAN"),
    }),
    { seed: 1, numRuns: 600 },
  );
  const rows = observations.map((each, id) =>
    json({ id, traceId: id >> 2, parentObservationId: id + 1 - (id % 3), ...each }),
  );
  const { traces, problems } = await read({ "live.jsonl": rows.join("\n") });
  expect([traces.length, problems.every((problem) => problem instanceof InputError)]).toEqual([150, true]);
});

test("a conversation comes back from ATIF as it was written", () => {
  const words = fc.constantFrom("", "yes", "no");
  const event = fc.oneof(
    fc.record({ kind: fc.constant("message" as const), text: words }),
    fc.constant({ kind: "call" as const, tool: "pay", input: { sum: 5 }, output: "ok" }),
  );
  const turn = fc.record({ prompt: words, events: fc.option(fc.array(event, { maxLength: 3 })), answer: words });
  const usage = { inputTokens: 1, cachedTokens: 0, outputTokens: 1, costUsd: null, uncachedCostUsd: null };
  for (const turns of fc.sample(fc.array(turn, { minLength: 1, maxLength: 4 }), { seed: 1, numRuns: 300 })) {
    const trajectory = {
      agent: { name: "a", version: null },
      model: null,
      usage,
      fallback: null,
      ...conversationOf(turns),
    };
    expect(fromAtif(JSON.parse(json(toAtif(trajectory))))).toEqual(trajectory);
  }
});
