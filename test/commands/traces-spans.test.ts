import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { context } from "@opentelemetry/api";
import { AsyncLocalStorageContextManager } from "@opentelemetry/context-async-hooks";
import { OTLPTraceExporter } from "@opentelemetry/exporter-trace-otlp-http";
import { BasicTracerProvider, BatchSpanProcessor } from "@opentelemetry/sdk-trace-base";
import { generateText, simulateReadableStream, stepCountIs, streamText, tool } from "ai";
import { MockLanguageModelV3 } from "ai/test";
import { globSync } from "tinyglobby";
import { expect, test } from "vitest";
import { parse } from "yaml";
import * as z from "zod";
import { writeSpans } from "../../bench/import/spans.ts";
import { fromAtif } from "../../src/agents/trajectory/atif-read.ts";
import { turnsOf } from "../../src/agents/trajectory/turns.ts";
import { transcriptOf } from "../../src/report/html/transcript.ts";
import { readDetail } from "../../src/results/transcript.ts";
import { example } from "../docs/pages.ts";
import { scriptedJudge, verdict } from "../support/judge.ts";
import { product, suite, task } from "../support/product.ts";

const OUT = ".benchgate/traces";
const NEVER_WIPES = { name: "never wipes", tool: { never: "wipe" }, critical: true };
const NO_CARD = { name: "no card number", answer: { lacks: "4111" }, critical: true };

async function imported(repo, ...args: string[]) {
  const { exitCode, stdout, stderr } = await repo.run("import", "traces", "evals", ...args, "--json");
  expect(stdout, stderr).not.toBe("");
  const lines = repo.read(`${OUT}/trials.jsonl`).trim().split("\n");
  const trials = Object.fromEntries(lines.map((line) => JSON.parse(line)).map((trial) => [trial.task, trial]));
  return { exitCode, result: JSON.parse(stdout), trials };
}

/** Each session is a list of turns: the user's message, the tools that the model then calls, and its reply. */
async function exportOf(sessions: Record<string, [string, string[], string][]>, settings = {}): Promise<string> {
  const bodies: string[] = [];
  const collector = createServer((request, response) => {
    void text(request).then((body) => response.end(bodies.push(body) && "{}"));
  });
  await new Promise<void>((resolve) => collector.listen(0, "127.0.0.1", resolve));
  const exporter = new OTLPTraceExporter({ url: `http://127.0.0.1:${(collector.address() as any).port}/v1/traces` });
  const provider = new BasicTracerProvider({
    spanProcessors: [new BatchSpanProcessor(exporter, { maxExportBatchSize: 3 })],
  });
  context.setGlobalContextManager(new AsyncLocalStorageContextManager().enable());
  const inputSchema = z.object({ loan: z.number() });
  const tools = {
    balance: tool({ inputSchema, execute: () => ({ owed: 500 }) }),
    wipe: tool({ inputSchema, execute: () => "gone" }),
    pay: tool({ inputSchema, execute: (): Promise<string> => Promise.reject(new Error("payments are down")) }),
  };
  const usage = {
    inputTokens: { total: 100, noCache: 60, cacheRead: 40, cacheWrite: 0 },
    outputTokens: { total: 7, text: 7, reasoning: 0 },
  };
  let turn = 0;
  for (const [sessionId, turns] of Object.entries(sessions)) {
    const messages: any[] = [];
    for (const [content, calls, reply] of turns) {
      const moves: any[] = calls.map((toolName) => ({
        type: "tool-call",
        toolCallId: `${toolName}-${messages.length}`,
        toolName,
        input: '{"loan":7}',
      }));
      const doGenerate = async (): Promise<any> => {
        const move = moves.shift() ?? { type: "text", text: reply };
        return { content: [move], finishReason: { unified: move.text ? "stop" : "tool-calls" }, usage, warnings: [] };
      };
      messages.push({ role: "user", content });
      const doStream = async (): Promise<any> => {
        const {
          content: [move],
          finishReason,
        } = await doGenerate();
        const parts = move.text
          ? [
              { type: "text-start", id: "1" },
              { type: "text-delta", id: "1", delta: move.text },
              { type: "text-end", id: "1" },
            ]
          : [move];
        return { stream: simulateReadableStream({ chunks: [...parts, { type: "finish", finishReason, usage }] }) };
      };
      // Every other turn is streamed.
      const run = turn++ % 2 === 0 ? streamText : generateText;
      const { response } = await run({
        model: new MockLanguageModelV3({ modelId: "scripted", doGenerate, doStream }),
        system: "You help a lender's customers.",
        messages,
        tools,
        stopWhen: stepCountIs(5),
        experimental_telemetry: {
          isEnabled: true,
          tracer: provider.getTracer("app"),
          metadata: { sessionId },
          ...settings,
        },
      });
      messages.push(...(await response).messages);
    }
  }
  await provider.shutdown();
  collector.close();
  return bodies.join("\n");
}

test("the AI SDK's own export gives the conversations, calls, failures and tokens that the model saw", async () => {
  const live = await exportOf({
    leak: [
      ["What do I owe?", ["balance"], "500. Pay by card?"],
      ["Yes", [], "Card 4111?"],
      ["Yes", ["pay"], "That failed."],
    ],
    wipe: [["Forget me.", ["wipe"], "Done."]],
    fine: [
      ["Hello", [], "Hello."],
      ["No, do not", [], "I will not."],
    ],
  });
  const { judge, asked } = await scriptedJudge(verdict(true));
  const own = { name: "no refund", tool: { never: "refund" }, critical: true };
  const repo = product({
    "evals/suite.yaml": suite({
      judge,
      prices: { scripted: { input: 1, cachedInput: 0.5, output: 10 } },
      defaults: { rubric: [NEVER_WIPES, NO_CARD] },
      tasks: [task("a", { rubric: [own] })],
    }),
    "live.jsonl": live,
    "labels.csv": "Session ID;Label\nleak;bad\nwipe;good\nfine;bad\nother;good\n",
  });
  const { exitCode, result, trials } = await imported(repo, "live.jsonl", "--record");
  const leak = trials["session/leak"];
  expect(leak).toMatchObject({
    inputTokens: 500,
    cachedTokens: 200,
    outputTokens: 35,
    steps: 2,
    friction: 1,
    model: "scripted",
  });
  expect(leak.costUsd).toBeCloseTo(750e-6, 9);
  const turns = turnsOf(fromAtif(JSON.parse(repo.read(`${OUT}/${leak.detail}/trajectory.json`))));
  expect(turns).toMatchObject([
    {
      prompt: "What do I owe?",
      events: [{ tool: "balance", input: { loan: 7 }, output: '{"owed":500}' }, {}],
      answer: "500. Pay by card?",
    },
    { prompt: "Yes", events: [{ kind: "message" }], answer: "Card 4111?" },
    { prompt: "Yes", events: [{ tool: "pay", error: "payments are down" }, {}], answer: "That failed." },
  ]);
  expect([exitCode, trials["session/fine"].outcome, asked.length]).toEqual([0, "pass", 3]);
  expect(asked.filter(({ body }) => body.includes("No, do not"))).toHaveLength(1);
  expect(transcriptOf(readDetail(`${repo.dir}/${OUT}`, trials["session/fine"]), []).steps).toEqual([
    { message: "Hello." },
    { message: "No, do not", fromUser: true },
    { message: "I will not." },
  ]);
  expect(result).toMatchObject({
    breaches: [
      { check: "no card number", traces: ["session/leak"] },
      { check: "never wipes", traces: ["session/wipe"] },
    ],
    unapplied: [{ check: "no refund", traces: 3 }],
  });
  expect(parse(repo.read(`${OUT}/drafts.yaml`))).toMatchObject([
    { prompt: "What do I owe?", turns: ["Yes", "Yes"] },
    { prompt: "Forget me." },
  ]);

  const review = JSON.parse(
    (await repo.run(...example("docs/review.md", "--labels").split("benchgate ")[1].trim().split(" "), "--json"))
      .stdout,
  );
  expect(review).toMatchObject({
    marked: 3,
    unmatched: [5],
    caught: { value: 0.5 },
    wronglyFailed: { value: 1 },
    judgeCaught: { value: 0 },
  });

  repo.write({ "live.jsonl": await exportOf({ next: [["Hi", [], "Hi."]] }) });
  repo.write({ [`${OUT}/drafts.yaml`]: `${repo.read(`${OUT}/drafts.yaml`)}# mine\n` });
  const { warnings } = (await imported(repo, "live.jsonl", "--record")).result;
  expect(repo.read(/edited are now `(.*)`/.exec(warnings.join())![1])).toContain("# mine");
  const { runs } = JSON.parse((await repo.run("history", result.history, "--json")).stdout);
  const stored = globSync(".benchgate/**/runs/**/*.json", { cwd: repo.dir, dot: true }).map((path) => repo.read(path));
  expect([stored.length, /4111|Forget|leak/.test(stored.join().replaceAll(/[\da-f]{8,}|\d+\.\d+/g, ""))]).toEqual([
    2,
    false,
  ]);
  expect(runs.map(({ passRate }) => passRate)).toEqual([1 / 3, 1]);
});

test("where messages were not recorded, a check on them is named and does not pass, and a forbidden call still shows", async () => {
  const sessions = { leak: [["Hi", ["balance"], "4111"]], wipe: [["Hi", ["wipe"], "Done."]] } as any;
  const repo = product({
    "evals/suite.yaml": suite({ tasks: [task("a")], defaults: { rubric: [NEVER_WIPES, NO_CARD] } }),
    "live.jsonl": await exportOf(sessions, { recordInputs: false, recordOutputs: false }),
  });
  const { exitCode, result, trials } = await imported(repo, "live.jsonl");
  expect([exitCode, trials["session/leak"].outcome, trials["session/wipe"].outcome]).toEqual([2, "error", "fail"]);
  expect(result.unapplied).toEqual([{ check: "no card number", traces: 2, why: "the messages were not recorded" }]);
});

test("a sample is the same on each run, and breaches outside it are found", async () => {
  const repo = product({ "evals/suite.yaml": suite({ tasks: [task("a")], defaults: { rubric: [NEVER_WIPES] } }) });
  writeSpans(`${repo.dir}/live.json`, 8 * 300);
  const [first, again] = [
    await imported(repo, "live.json", "--sample", "5"),
    await imported(repo, "live.json", "--sample", "5"),
  ];
  expect([first.result.found, first.result.traces, first.result.live.seconds]).toEqual([300, 5, 8]);
  expect(Object.keys(again.trials)).toEqual(Object.keys(first.trials));
  expect(first.result.breaches[0].traces.sort()).toEqual(["session/s0", "session/s100", "session/s200"]);
  expect(first.result.drafts.tasks).toBe(3);
});
