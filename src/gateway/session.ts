import { isUtf8 } from "node:buffer";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import type { ServerResponse } from "node:http";
import { setTimeout } from "node:timers/promises";
import { createParser } from "eventsource-parser";
import { PROVIDERS } from "../agents/providers.ts";
import type { Prices } from "../agents/trajectory/schema.ts";
import type { Allowance } from "./allowance.ts";
import { type Forwarded, asksNoUsage, forward, isUsageAlone } from "./forward.ts";
import { eventText } from "./protocols/events.ts";
import { parsed } from "./protocols/protocol.ts";
import { TrialNames } from "./replay/names.ts";
import { Player, type ReplayOptions } from "./replay/player.ts";
import { type Exchange, RecordingDraft } from "./replay/recording.ts";
import { shownIn } from "./replay/shown.ts";
import type { GatewayRequest } from "./request.ts";
import { type Route, basePathOf } from "./routes.ts";
import { type GatewayServer, TOKEN_PREFIX, refuse } from "./server.ts";
import { Traffic, isAboutOneModel } from "./traffic.ts";
import type { Upstream } from "./upstream.ts";

/** What the trials of one run share. */
export interface GatewayParts {
  server: GatewayServer;
  upstream: Upstream;
  allowance: Allowance;
  prices: Prices | undefined;
  redact: (text: string) => string;
}

export interface SessionOptions {
  routes: Route[];
  /** The real keys, by variable. Null where one is needed and not set. */
  keys: Record<string, string | null>;
  /** Record the requests and replies. */
  record?: boolean;
  /** Answer from a recording, and never from the provider. */
  replay?: ReplayOptions;
}

/** Why the gateway ended a trial early. `error` is an internal error. */
export type StopCause = "diverged" | "budget" | "no-key" | "lasting" | { error: unknown };

/** One trial's use of the gateway. Its tokens work until it is closed. */
export class Session {
  readonly traffic: Traffic;
  readonly names = new TrialNames();
  readonly draft: RecordingDraft | undefined;
  readonly player: Player | undefined;
  readonly startedAt = Date.now();
  stopped: StopCause | undefined;
  /** Set once the trial's outcome is known. New requests are then refused, and replies in flight are read to their end. */
  decided = false;
  beforeRequest: ((signal: AbortSignal) => Promise<void>) | undefined;
  commits: string[] = [];
  readonly #stop = new AbortController();
  /** Ends the requests in flight. */
  #cut = new AbortController();
  readonly #inFlight = new Set<Promise<void>>();
  readonly #variables = new Map<string, Record<string, string>>();
  readonly #tokens: string[] = [];

  constructor(
    readonly gateway: GatewayParts,
    readonly options: SessionOptions,
  ) {
    const portable = (text: string): string => gateway.redact(this.names.toCommon(text));
    this.traffic = new Traffic(gateway.prices);
    this.draft = options.record ? new RecordingDraft(portable) : undefined;
    this.player = options.replay && new Player(options.replay, portable);
    this.names.add(gateway.server.host, "benchgate-gateway");
    for (const route of options.routes) this.#grant(route);
  }

  /** Aborts when the trial should end at once. */
  get signal(): AbortSignal {
    return this.#stop.signal;
  }

  /** The variables that point this program's SDK at the gateway. Other programs of the trial share the first route to each provider. */
  variablesOf(user: string): Record<string, string> {
    return Object.assign({}, ...[...this.#variables.values()].reverse(), this.#variables.get(user));
  }

  baseUrlOf(route: Route): string {
    return `http://${this.gateway.server.host}${basePathOf(route)}`;
  }

  /** Call it before the agent starts, with `localCommits`. */
  noteCommits(commits: string[]): void {
    this.commits = commits;
    this.player?.matcher.pairCommits(this.player.options.recording.commits, commits);
  }

  /** Waits up to `graceMs` for requests in flight, so that their tokens are counted, and aborts the rest. */
  async settle(graceMs = 0): Promise<void> {
    if (graceMs > 0) await Promise.race([Promise.all(this.#inFlight), setTimeout(graceMs, undefined, { ref: false })]);
    this.#cut.abort();
    this.#cut = new AbortController();
    await Promise.all(this.#inFlight);
  }

  async close(): Promise<void> {
    for (const token of this.#tokens) this.gateway.server.grants.delete(token);
    await this.settle();
  }

  /** For a model that benchgate asks itself, such as the judge. A replay reuses its answer, or returns undefined. */
  async remember<Answer>(user: string, shown: string[], ask: () => Promise<Answer>): Promise<Answer | undefined> {
    if (this.player) {
      const reply = this.player.take(user, shown)?.reply;
      if (!reply) this.#end("diverged");
      return reply ? (JSON.parse(this.#ownText(reply.body)) as Answer) : undefined;
    }
    const answer = await ask();
    const at = Date.now() - this.startedAt;
    const reply = { status: 200, type: "application/json", body: JSON.stringify(answer) };
    this.draft?.add(shown, { user, optional: true, reply, from: at, to: at });
    return answer;
  }

  #grant(route: Route): void {
    const { keys } = this.options;
    const named = route.keys.filter((name) => name in keys);
    // SDKs require a key even for a server that needs none.
    const tokens = (named.length > 0 ? named : [route.keys[0]]).map((name) => {
      const token = TOKEN_PREFIX + randomBytes(16).toString("hex");
      const handle = (request: GatewayRequest, response: ServerResponse): Promise<void> =>
        this.#handle(request, response, keys[name] === null);
      this.gateway.server.grants.set(token, { route, key: keys[name] ?? undefined, handle });
      this.names.add(token, `${TOKEN_PREFIX}of-${route.user || "agent"}-${name}`);
      this.#tokens.push(token);
      return [name, token];
    });
    // Of the providers' own SDKs, only OpenAI's expects the version in the base URL.
    const url = route.provider === "openai" ? this.baseUrlOf(route) : `http://${this.gateway.server.host}`;
    const urls = PROVIDERS[route.provider].urls.map((name) => [name, url]);
    const isUsual = route.keys[0] === PROVIDERS[route.provider].keys[0];
    this.#variables.set(route.user, Object.fromEntries([...tokens, ...(isUsual ? urls : [])]));
  }

  #handle(request: GatewayRequest, response: ServerResponse, lacksKey: boolean): Promise<void> {
    const handled = this.#answer(request, response, lacksKey)
      .catch((error: unknown) => {
        this.#end({ error });
        refuse(response, 400, "the gateway failed.");
      })
      .finally(() => this.#inFlight.delete(handled));
    this.#inFlight.add(handled);
    return handled;
  }

  async #answer(request: GatewayRequest, response: ServerResponse, lacksKey: boolean): Promise<void> {
    const { signal } = this.#cut;
    await this.beforeRequest?.(signal);
    if (this.decided || signal.aborted) return refuse(response, 400, "the trial is over.");
    return this.player ? this.#replay(this.player, request, response) : this.#live(request, response, lacksKey);
  }

  async #live(request: GatewayRequest, response: ServerResponse, lacksKey: boolean): Promise<void> {
    const { allowance, upstream } = this.gateway;
    const expected = request.protocol ? this.traffic.lastCostUsd || allowance.lastUsd : 0;
    if (lacksKey || !allowance.reserve(expected)) {
      this.#end(lacksKey ? "no-key" : "budget");
      return refuse(response, 400, lacksKey ? "the provider's key is not set." : "the run's budget is spent.");
    }
    let spent = 0;
    try {
      const from = Date.now() - this.startedAt;
      this.traffic.asked(request);
      const left = new AbortController();
      response.once("close", () => this.decided || left.abort());
      const abandoned = AbortSignal.any([left.signal, this.#cut.signal]);
      const answer = await forward(upstream.to(request.route.baseUrl), request, response, abandoned);
      const { trouble, complete, costUsd } = this.traffic.answered(request, answer);
      // The CLIs retry even a bad key.
      if (request.protocol && trouble?.kind === "lasting" && !isAboutOneModel(trouble)) this.#end("lasting");
      if (trouble?.kind !== "passing") {
        const reply = complete ? replyOf(answer) : null;
        const times = { from, to: Date.now() - this.startedAt };
        this.draft?.add(shownIn(request), {
          user: request.route.user,
          optional: !request.protocol || !reply,
          reply,
          ...times,
        });
      }
      spent = await costUsd;
      allowance.lastUsd = spent || allowance.lastUsd;
    } finally {
      allowance.settle(expected, spent);
    }
  }

  async #replay(player: Player, request: GatewayRequest, response: ServerResponse): Promise<void> {
    const exchange = player.take(request.route.user, shownIn(request));
    if (!exchange) {
      this.#end("diverged");
      return refuse(response, 400, "this request is not in the recording.");
    }
    const { signal } = this.#cut;
    this.traffic.asked(request);
    await player.turnOf(exchange, signal);
    if (!exchange.reply) {
      // The client disconnected in the recording. If it waits longer now, it gets an error.
      await once(response, "close", {
        signal: AbortSignal.any([signal, AbortSignal.timeout(exchange.to - exchange.from + 5000)]),
      }).catch(() => {});
      return refuse(response, 504, "this request had no reply in the recording.");
    }
    const { status, type, base64 } = exchange.reply;
    const body = base64 ? Buffer.from(exchange.reply.body, "base64") : Buffer.from(this.#ownText(exchange.reply.body));
    const events: unknown[] = [];
    let sent: Buffer | string = body;
    if (type.includes("text/event-stream")) {
      const texts: string[] = [];
      const onEvent = ({ event, data }: { event?: string; data: string }): void => {
        events.push(parsed(data));
        if (!asksNoUsage(request) || !isUsageAlone(events.at(-1))) texts.push(eventText(event, data));
      };
      createParser({ onEvent }).feed(body.toString());
      sent = texts.join("");
    } else events.push(parsed(body.toString()));
    const { costUsd } = this.traffic.answered(request, { status, contentType: type, events, body });
    response.writeHead(status, { "content-type": type }).end(sent);
    await costUsd;
  }

  #ownText(recorded: string): string {
    return this.names.toOwn(this.player!.matcher.translate(recorded));
  }

  #end(cause: StopCause): void {
    this.stopped ??= cause;
    this.#stop.abort();
  }
}

function replyOf({ status = 200, contentType: type, body }: Forwarded): Exchange["reply"] {
  return isUtf8(body)
    ? { status, type, body: body.toString() }
    : { status, type, body: body.toString("base64"), base64: true };
}
