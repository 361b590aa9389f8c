import { sumIfKnown } from "../../../decide/stats/sums.ts";
import { groupBy } from "../../../lib/collections.ts";
import { firstLine } from "../../../lib/text/cut.ts";
import type { Trace } from "../trace.ts";
import { isPartial, messagesOf, wrapperMessagesOf } from "./messages.ts";
import type { Message, Span } from "./model.ts";
import { TurnBuilder, userTexts } from "./turn-builder.ts";
import { asText } from "./values.ts";

/** One trace: most often one request to the agent, and so one turn. */
interface Request {
  start: number;
  seconds: number | null;
  /** Model calls and tool calls, in order. */
  steps: Step[];
  /** The outermost span with an input or an output, where there is just one. */
  wrapper: Span | undefined;
  error: string | undefined;
}

interface Step {
  span: Span;
  input: Message[];
  output: Message[];
  /** Which of a model call's texts were masked or cut short. */
  partial: { input: boolean; output: boolean };
  /** A tool made this call, so the user did not see it. */
  inTool: boolean;
}

/** Joins the spans of one session into a conversation. */
export function traceOfSpans(spans: readonly Span[], format: string): Trace {
  const requests = [...groupBy(spans, ({ trace }) => trace).values()].map(requestOf);
  requests.sort((a, b) => a.start - b.start || 0);
  const builder = new TurnBuilder();
  const recorded = requests.map((request) => addRequest(builder, request));
  const steps = requests.flatMap((request) => request.steps);
  const calls = steps.filter(
    ({ span }) => span.kind === "model" && (span.error === undefined || span.used?.inputTokens),
  );
  const conversation = builder.finish();
  const unrecorded: Trace["unrecorded"] = [];
  if (recorded.includes(false)) unrecorded.push("messages");
  if (conversation.events?.some((event) => event.kind === "call" && event.input === null)) unrecorded.push("arguments");
  // Calls show in tools' spans, or else in the model's replies.
  const hasToolSpans = steps.some(({ span }) => span.kind === "tool");
  if (!hasToolSpans && steps.every(({ span }) => span.output === undefined)) conversation.events = null;
  else if (!hasToolSpans && steps.some(({ partial }) => partial.output)) unrecorded.push("steps");
  return {
    trajectory: {
      agent: { name: format, version: null },
      model: calls.find(({ inTool }) => !inTool)?.span.model ?? null,
      // All that a chat agent says may reach the user, so `lacks` covers every message even where there is one turn.
      turns: [],
      ...conversation,
      usage: { inputTokens: null, cachedTokens: null, outputTokens: null, costUsd: null, uncachedCostUsd: null },
      fallback: null,
    },
    modelCalls: calls.map(({ span }) => ({ model: span.model ?? null, used: span.used! })),
    seconds: sumIfKnown(requests.map(({ seconds }) => seconds)),
    unrecorded,
    ...endingOf(requests.at(-1)!),
  };
}

function requestOf(all: Span[]): Request {
  // An export that was retried, or two that overlap, contain duplicate spans.
  const byId = new Map(all.map((span) => [span.id, span]));
  const spans = [...byId.values()].sort((a, b) => a.start - b.start || 0);
  const ancestorsOf = (span: Span): Span[] => {
    const found: Span[] = [];
    for (let at = byId.get(span.parent ?? ""); at && found.length < 200; at = byId.get(at.parent ?? "")) found.push(at);
    return found;
  };
  const hasContent = (span: Span): boolean => span.kind === "wrapper" && (span.input ?? span.output) !== undefined;
  // Two libraries that both trace one call nest their spans. The inner one counts, unless only the outer has tokens.
  const repeated = new Set<Span>();
  for (const span of spans.filter(({ kind }) => kind === "model")) {
    const outer = ancestorsOf(span).find(({ kind }) => kind === "model" || kind === "tool");
    if (outer?.kind === "model") repeated.add(outer.used?.inputTokens && !span.used?.inputTokens ? span : outer);
  }
  const steps = spans
    .filter((span) => (span.kind === "model" || span.kind === "tool") && !repeated.has(span))
    .map((span): Step => {
      const [input, output] = span.kind === "model" ? [messagesOf(span.input, "user"), outputOf(span)] : [[], []];
      const partial = { input: isPartial(input), output: isPartial(output) };
      return {
        span,
        input: partial.input ? [] : input,
        output,
        partial,
        inTool: ancestorsOf(span).some(({ kind }) => kind === "tool"),
      };
    });
  const wrappers = spans.filter(
    (span) => hasContent(span) && !ancestorsOf(span).some((each) => hasContent(each) || each.kind === "tool"),
  );
  const timed = spans.filter(({ kind, start, end }) => kind !== "other" && end >= start);
  const outermost = spans.filter(
    (span) => span.kind === "wrapper" && !ancestorsOf(span).some(({ kind, end }) => kind !== "other" && end >= 0),
  );
  return {
    start: spans[0]!.start,
    seconds: timed.length > 0 ? busySeconds(timed) : null,
    steps,
    wrapper: wrappers.length === 1 ? wrappers[0] : undefined,
    error: outermost.at(-1)?.error,
  };
}

/** The time in which any of these spans, sorted by start, was open. Waiting for the user is not the agent's time. */
function busySeconds(spans: readonly Span[]): number {
  let [total, reached] = [0, -Infinity];
  for (const { start, end } of spans) {
    total += Math.max(0, end - Math.max(start, reached));
    reached = Math.max(reached, end);
  }
  return total / 1000;
}

/** False where the trace did not record all that was said. */
function addRequest(builder: TurnBuilder, { steps, wrapper, error }: Request): boolean {
  const asked = wrapperMessagesOf(wrapper?.input, "user");
  const answer = wrapperMessagesOf(wrapper?.output, "assistant").findLast(({ role }) => role === "assistant")?.text;
  const calls = steps.filter(({ span, inTool }) => span.kind === "model" && !inTool);
  const opening = mainThreadOf(calls);
  builder.beginRequest();
  if (opening === undefined) builder.addInput(asked.length > 0 ? asked : unknownFormOf(wrapper?.input, "user"));
  for (const { span, input, output, inTool } of steps) {
    if (span.kind === "tool") builder.addToolSpan(span);
    else {
      const isMain = !inTool && userTexts(input)[0] === opening;
      if (isMain) builder.addInput(input);
      else builder.addResults(input);
      // Where the final answer is known, what a classifier or a guard said is not taken for a reply to the user.
      builder.addOutput(output, { spoken: isMain || (!inTool && !answer) });
    }
  }
  const final = answer ?? (calls.length === 0 ? unknownFormOf(wrapper?.output, "assistant")[0]?.text : undefined);
  builder.endRequest({ prompt: userTexts(asked).at(-1), answer: final });
  if (opening === undefined && asked.length === 0 && calls.some(({ partial }) => partial.input)) return false;
  const last = calls.at(-1)?.span;
  if ((error ?? last?.error ?? final) !== undefined) return true;
  return last?.output !== undefined && !calls.some(({ partial }) => partial.output);
}

function outputOf({ output }: Span): Message[] {
  const messages = messagesOf(output, "assistant");
  return messages.length > 0 ? messages : unknownFormOf(output, "assistant");
}

/** A value of a form that is not known, such as structured output, is kept as text. */
function unknownFormOf(value: unknown, role: Message["role"]): Message[] {
  const messages = value === undefined ? [] : [{ role, text: asText(value), calls: [], results: [] }];
  return isPartial(messages) ? [] : messages;
}

/**
 * The first user message of the calls that talk to the user. Of a trace's calls, those have the longest history. Other
 * calls, such as a classifier's, wrap the user's words in a longer prompt.
 */
function mainThreadOf(calls: readonly Step[]): string | undefined {
  const threads = calls.map(({ input }) => userTexts(input)).filter((texts) => texts.length > 0);
  return threads.sort((a, b) => b.length - a.length || a[0]!.length - b[0]!.length)[0]?.[0];
}

function endingOf({ steps, error }: Request): Pick<Trace, "ending" | "cause"> {
  const last = steps.findLast(({ span, inTool }) => span.kind === "model" && !inTool)?.span.error;
  if (last !== undefined) return { ending: "error", cause: `the model call failed: ${firstLine(last)}` };
  return error === undefined ? { ending: "finished" } : { ending: "fail", cause: firstLine(error) };
}
