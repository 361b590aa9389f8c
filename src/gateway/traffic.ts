import prettyMs from "pretty-ms";
import { at, textAt } from "../agents/cli/json-fields.ts";
import type { TrajectoryEvent, Usage } from "../agents/trajectory/model.ts";
import { Recorder } from "../agents/trajectory/recorder.ts";
import type { Prices } from "../agents/trajectory/schema.ts";
import { type Trouble, troubleOf } from "../agents/trajectory/trouble.ts";
import { known } from "../lib/collections.ts";
import { fingerprintOf } from "../lib/input/hash.ts";
import { excerpt } from "../lib/text/cut.ts";
import { costOf } from "./cost.ts";
import type { Forwarded } from "./forward.ts";
import { openAiTokens } from "./protocols/openai.ts";
import type { Reply } from "./protocols/protocol.ts";
import type { GatewayRequest } from "./request.ts";

export type ProviderTrouble = Trouble & { message: string; status?: number; model: string };

/** OpenAI's APIs have no flag for a tool that failed, so agents say it in the result. */
const SAYS_ERROR = /^(error\b|an error occurred|\{\s*"error"\s*:(?!\s*(null|false|"")))/i;

/** What a trial's requests and replies say about it: its tokens, its steps, and whether the provider failed it. */
export class Traffic {
  /** The model of the first reply. */
  model: string | null = null;
  /** Tool calls that the model has asked for. */
  steps = 0;
  throttled = false;
  /** What the last reply cost. The next request repeats the conversation, so it will cost about as much. */
  lastCostUsd = 0;
  readonly #recorder = new Recorder();
  #usage: Usage | undefined;
  /** Failures with no successful retry, keyed by the message to be answered. */
  readonly #failures = new Map<string, ProviderTrouble>();
  readonly #silences = new Map<string, number>();

  constructor(readonly prices: Prices | undefined) {}

  /** Undefined where no reply stated its tokens. */
  get usage(): Usage | undefined {
    return this.#usage;
  }

  get events(): TrajectoryEvent[] {
    return structuredClone(this.#recorder.events);
  }

  asked({ protocol, json }: GatewayRequest): void {
    for (const { id, text, failed } of protocol?.results(json!) ?? []) {
      this.#recorder.end(id, (failed ?? SAYS_ERROR.test(text)) ? { error: text } : { output: text });
    }
  }

  /** Records a reply. Returns its error, if any, and a promise of its cost. */
  answered(
    request: GatewayRequest,
    answer: Forwarded,
  ): { trouble?: ProviderTrouble; complete: boolean; costUsd: Promise<number> } {
    const { protocol, json, path, method } = request;
    const model = textAt(json, "model") ?? /models\/([^:]+):/.exec(path)?.[1] ?? "the model";
    const succeeded = answer.status !== undefined && answer.status < 300;
    const reply = succeeded ? protocol?.read(answer.events) : undefined;
    const trouble = troubleIn(answer, reply, model);
    this.throttled ||= trouble?.kind === "passing" && trouble.throttled;
    // A client may hang up as soon as it has the last event.
    const complete = answer.abandonedAfterMs === undefined || reply?.complete === true;

    if (!complete) this.#silences.set(turnOf(request), answer.abandonedAfterMs!);
    else if (trouble) {
      // A client may probe for a path that the provider lacks.
      if (protocol || (trouble.kind === "passing" && json && !/count_?tokens/i.test(path)))
        this.#failures.set(turnOf(request), trouble);
    } else {
      for (const unanswered of [this.#silences, this.#failures])
        if (unanswered.size > 0) unanswered.delete(turnOf(request));
      if (reply) this.#replied(reply, model);
    }
    const other = succeeded && !protocol && method === "POST" ? openAiTokens(at(answer.events[0], "usage")) : undefined;
    const tokens = reply?.tokens ?? other;
    if (reply?.complete && !tokens) this.#add(UNKNOWN);
    return {
      trouble,
      complete,
      costUsd: tokens ? this.#count(tokens, known([model, reply?.model])) : Promise.resolve(0),
    };
  }

  /** A provider failure that the trial did not recover from. Silence counts as one after `longestSilenceMs`. */
  trouble(longestSilenceMs: number): ProviderTrouble | undefined {
    const failures = [...this.#failures.values()];
    const failure = failures.find(({ kind }) => kind === "lasting") ?? failures.find(({ kind }) => kind === "passing");
    const silence = Math.max(0, ...this.#silences.values());
    if (failure || silence < longestSilenceMs) return failure;
    const message = `it sent nothing for ${prettyMs(silence, { secondsDecimalDigits: 0 })}`;
    return { kind: "passing", throttled: false, message, model: this.model ?? "the model" };
  }

  #replied({ items, model }: Reply, asked: string): void {
    this.model ??= (model ?? asked).slice(0, 200);
    // The agent continued without a secondary model that the key has no access to.
    for (const [turn, trouble] of this.#failures) if (isAboutOneModel(trouble)) this.#failures.delete(turn);
    for (const item of items) {
      if ("text" in item) this.#recorder.message(item.text);
      else {
        this.steps++;
        this.#recorder.begin(item.id, { tool: item.name, input: item.input });
      }
    }
  }

  async #count(tokens: NonNullable<Reply["tokens"]>, models: string[]): Promise<number> {
    const cost = await costOf(tokens, models, this.prices);
    const { input: inputTokens, cached: cachedTokens, output: outputTokens } = tokens;
    this.#add({ ...UNKNOWN, inputTokens, cachedTokens, outputTokens, ...cost });
    return (this.lastCostUsd = cost?.costUsd ?? 0);
  }

  #add(usage: Usage): void {
    const sum = { ...usage };
    for (const key of Object.keys(sum) as (keyof Usage)[]) {
      const before = this.#usage ? this.#usage[key] : 0;
      sum[key] = before === null || usage[key] === null ? null : before + usage[key];
    }
    this.#usage = sum;
  }
}

/** The agent may continue without that one model. A bad key or an empty balance affects every model. */
export function isAboutOneModel({ kind, status }: ProviderTrouble): boolean {
  return kind === "lasting" && (status === 403 || status === 404);
}

/** The same for a request and its retries. */
function turnOf({ route, protocol, json, path }: GatewayRequest): string {
  const messages = protocol?.split(json!).messages;
  return fingerprintOf([route.user, messages ? [messages.length, messages.at(-1)] : [path, json]]);
}

const UNKNOWN: Usage = {
  inputTokens: null,
  cachedTokens: null,
  outputTokens: null,
  costUsd: null,
  uncachedCostUsd: null,
};

function troubleIn(answer: Forwarded, reply: Reply | undefined, model: string): ProviderTrouble | undefined {
  const { status, broke, events, body, abandonedAfterMs } = answer;
  const passing = (message: string): ProviderTrouble => ({ kind: "passing", throttled: false, message, model });
  if (reply?.error) return { ...troubleOf(undefined, reply.error), message: excerpt(reply.error, 600), model };
  if (reply?.complete || abandonedAfterMs !== undefined) return undefined;
  if (broke !== undefined) return passing(`the connection broke (${broke})`);
  if (status === undefined || status < 300) return reply && passing("its reply was cut short");

  const text = body.toString("utf8", 0, 4000);
  const message = `${excerpt(textAt(events.flat()[0], "error.message") ?? text, 600)} (status ${status})`;
  const trouble = troubleOf(status, text);
  // Any other client error means that the agent sent an invalid request.
  const isOwn = trouble.kind === "passing" && !trouble.throttled && [400, 405, 415, 422].includes(status);
  return { ...(isOwn ? { kind: "agent" } : trouble), message, status, model };
}
