import type { ToolCall, TrajectoryEvent } from "../../../agents/trajectory/model.ts";
import { conversationOf } from "../../../agents/trajectory/turns.ts";
import type { Message, Span } from "./model.ts";
import { asText, decoded } from "./values.ts";

interface OpenTurn {
  prompt: string;
  events: TrajectoryEvent[];
}

/** A call may be recorded three times: in the model's reply, in a tool's span, and in the model's next input. */
interface SeenCall {
  call: ToolCall;
  id: string | undefined;
  inReply: boolean;
  inSpan: boolean;
}

/** Builds a conversation's turns from its model calls, each of which may repeat the history before it. */
export class TurnBuilder {
  readonly #turns: OpenTurn[] = [];
  /** The user's messages as the model saw them. */
  readonly #seen: string[] = [];
  #seenCalls: SeenCall[] = [];
  /** What happened in this request before its user message was found. */
  #early: TrajectoryEvent[] | undefined;
  #turnsAsked = 0;

  beginRequest(): void {
    this.#early = [];
    this.#turnsAsked = 0;
  }

  /** Adds the turns that are new in a model's input, with what the agent did in those that no span recorded. */
  addInput(messages: readonly Message[]): void {
    const texts = userTexts(messages);
    const early = this.#early;
    const endsWithUser = messages.at(-1)?.role === "user" && messages.at(-1)?.text !== "";
    let from = overlapOf(this.#seen, texts);
    // The history was summarised or is kept by the provider, or the user has said the same thing again.
    const isRetry = this.#turns.at(-1)?.events.length === 0;
    if (from === 0 && this.#seen.length > 0) from = Math.max(0, texts.length - 1);
    else if (early && from > 0 && from === texts.length && endsWithUser && !isRetry) from--;
    this.#early = undefined;
    // The model call that made a tool call may be missing from the export, which leaves only this history.
    const callsUnseen = early?.every(({ kind }) => kind !== "call") ?? false;
    let position = -1;
    for (const message of messages) {
      if (isFromUser(message) && ++position >= from) {
        this.#seen.push(message.text);
        const last = this.#turns.at(-1);
        if (position > from && last?.events.length === 0) last.prompt += `\n\n${message.text}`;
        else this.#turns.push({ prompt: message.text, events: [] });
      } else if (position >= from) {
        const isEarlierTurn = position < texts.length - 1;
        if (isEarlierTurn || callsUnseen) this.addOutput([message], { spoken: isEarlierTurn });
      }
    }
    if (from < texts.length) this.#turnsAsked++;
    this.addResults(messages);
    for (const event of early ?? []) this.#add(event);
  }

  addOutput(messages: readonly Message[], { spoken }: { spoken: boolean }): void {
    for (const { role, text, calls } of messages) {
      if (role !== "assistant") continue;
      if (spoken && text.trim() !== "") this.#add({ kind: "message", text });
      for (const { id, name, input } of calls) {
        const seenCall = this.#findOrAdd(id, name, "inReply");
        seenCall.call.input ??= input ?? null;
      }
    }
  }

  addToolSpan({ tool, input, output, error }: Span): void {
    const { call } = this.#findOrAdd(tool!.callId, tool!.name, "inSpan");
    call.input ??= decoded(input) ?? null;
    if (error !== undefined) call.error = error;
    else if (output !== undefined) call.output = asText(decoded(output));
  }

  /** Fills in the results that only the model's next input has. */
  addResults(messages: readonly Message[]): void {
    const results = new Map(
      messages.flatMap((message) => message.results.map((result) => [result.id, result] as const)),
    );
    for (const { id, call } of this.#seenCalls) {
      const result = id === undefined ? undefined : results.get(id);
      if (result && (call.output ?? call.error) === undefined)
        call[result.failed ? "error" : "output"] = asText(result.output ?? "");
    }
  }

  /** What the request's own span says was asked and answered overrides the model's view, which may be a template. */
  endRequest({ prompt, answer }: { prompt: string | undefined; answer: string | undefined }): void {
    if (this.#early) this.addInput([]);
    const turn = this.#turns.at(-1);
    if (turn && prompt !== undefined && this.#turnsAsked === 1 && !turn.prompt.endsWith(`\n\n${prompt}`))
      turn.prompt = prompt;
    if (answer && lastSaid(turn?.events ?? []) !== answer) this.#add({ kind: "message", text: answer });
    // A call that waits for the user's approval runs in a later request.
    this.#seenCalls = this.#seenCalls.filter(
      ({ id, call, inSpan }) => id && !inSpan && (call.output ?? call.error) === undefined,
    );
  }

  finish(): ReturnType<typeof conversationOf> {
    return conversationOf(this.#turns.map(({ prompt, events }) => ({ prompt, events, answer: lastSaid(events) })));
  }

  #findOrAdd(id: string | undefined, name: string, where: "inReply" | "inSpan"): SeenCall {
    const tool = name.replace(/^mcp__(.+?)__/, "$1.");
    let seenCall = this.#seenCalls.find(
      (each) =>
        !each[where] &&
        (id !== undefined && each.id !== undefined ? each.id === id : where === "inSpan" && each.call.tool === tool),
    );
    if (!seenCall) {
      seenCall = { call: { kind: "call", tool, input: null }, id, inReply: false, inSpan: false };
      this.#seenCalls.push(seenCall);
      this.#add(seenCall.call);
    }
    seenCall[where] = true;
    return seenCall;
  }

  #add(event: TrajectoryEvent): void {
    if (!this.#early && this.#turns.length === 0) this.#turns.push({ prompt: "", events: [] });
    (this.#early ?? this.#turns.at(-1)!.events).push(event);
  }
}

export function userTexts(messages: readonly Message[]): string[] {
  return messages.filter(isFromUser).map(({ text }) => text);
}

/** Some providers send tools' results as the user's messages. */
function isFromUser({ role, text, results }: Message): boolean {
  return role === "user" && text !== "" && results.length === 0;
}

function lastSaid(events: readonly TrajectoryEvent[]): string {
  return events.findLast((event) => event.kind === "message")?.text ?? "";
}

/** How many of the last messages seen this input starts with. An agent may send only a window of the history. */
function overlapOf(seen: readonly string[], texts: readonly string[]): number {
  for (let count = Math.min(seen.length, texts.length); count > 0; count--) {
    if (texts.every((text, at) => at >= count || text === seen[seen.length - count + at])) return count;
  }
  return 0;
}
