import { once } from "node:events";
import type { IncomingHttpHeaders, ServerResponse } from "node:http";
import { createParser } from "eventsource-parser";
import type { Dispatcher } from "undici";
import { at, itemsAt } from "../agents/cli/json-fields.ts";
import { messageOf } from "../lib/input/errors.ts";
import { MEGABYTE } from "../lib/input/text.ts";
import { EventLog, eventText } from "./protocols/events.ts";
import { chat } from "./protocols/openai.ts";
import { parsed, without } from "./protocols/protocol.ts";
import type { GatewayRequest } from "./request.ts";
import { refuse } from "./server.ts";

const LARGEST_REPLY = 128 * MEGABYTE;

/** Hop-by-hop headers, and those that describe a body which may have changed. */
const NOT_PASSED = ["host", "connection", "keep-alive", "transfer-encoding", "content-length", "upgrade", "expect"];

/** What came back for a request. */
export interface Forwarded {
  /** Unset where the provider never answered. */
  status?: number;
  contentType: string;
  /** Each event's data, or the one body, parsed. */
  events: unknown[];
  body: Buffer;
  /** Why the connection to the provider broke. */
  broke?: string;
  /** Set if the client disconnected: how long the provider had been silent by then. */
  abandonedAfterMs?: number;
}

/** Forwards a request with the real key, and streams the reply back. */
export async function forward(
  dispatcher: Dispatcher,
  request: GatewayRequest,
  response: ServerResponse,
  abandoned: AbortSignal,
): Promise<Forwarded> {
  const log = new EventLog(request.protocol);
  const result: Forwarded = { contentType: "", events: [], body: Buffer.alloc(0) };
  let heardAt = performance.now();
  try {
    const { reply, addedUsage } = await send(dispatcher, request, abandoned);
    result.status = reply.statusCode;
    result.contentType = String(reply.headers["content-type"] ?? "");
    const headers = without(reply.headers, ...NOT_PASSED, "set-cookie") as IncomingHttpHeaders;
    let size = 0;
    const count = (chunk: Buffer): void => {
      if ((size += chunk.length) > LARGEST_REPLY) throw new Error(`the reply is over ${LARGEST_REPLY / MEGABYTE} MB`);
    };

    if (reply.statusCode >= 300 || !result.contentType.includes("text/event-stream")) {
      const chunks: Buffer[] = [];
      for await (const chunk of reply.body as AsyncIterable<Buffer>) {
        count(chunk);
        chunks.push(chunk);
        heardAt = performance.now();
      }
      const body = withoutKey(Buffer.concat(chunks), request);
      response.writeHead(reply.statusCode, headers).end(body);
      return { ...result, body, events: [parsed(body.toString())] };
    }

    response.writeHead(reply.statusCode, headers).flushHeaders();
    const decoder = new TextDecoder();
    const parser = createParser({
      onEvent({ event, data }) {
        const json = log.add(event, data);
        if (event !== "ping") heardAt = performance.now();
        if (addedUsage && !isUsageAlone(json)) response.write(eventText(event, data));
      },
    });
    for await (const chunk of reply.body as AsyncIterable<Buffer>) {
      count(chunk);
      if (!addedUsage) response.write(chunk);
      parser.feed(decoder.decode(chunk, { stream: true }));
      if (response.writableNeedDrain) await once(response, "drain", { signal: abandoned });
    }
    parser.feed("\n\n");
    response.end();
  } catch (error) {
    if (abandoned.aborted) result.abandonedAfterMs = performance.now() - heardAt;
    else result.broke = messageOf(error) || String(at(error, "code"));
    refuse(response, 502, `the connection to the provider failed (${result.broke ?? "it was closed"}).`);
  }
  return { ...result, events: log.data, body: Buffer.from(log.text()) };
}

/** A chat stream has no token counts unless they are asked for. That extra event is then hidden from the client. */
async function send(
  dispatcher: Dispatcher,
  request: GatewayRequest,
  signal: AbortSignal,
): Promise<{ reply: Dispatcher.ResponseData; addedUsage: boolean }> {
  const { route, method, json, token, key } = request;
  const url = new URL(route.baseUrl);
  url.pathname = url.pathname.replace(/\/$/, "") + request.path;
  const withKey = (entries: [string, unknown][]): [string, string][] =>
    entries.flatMap(([name, value]) => {
      const text = String(value);
      return key === undefined && text.includes(token) ? [] : [[name, text.replace(token, () => key ?? "")]];
    });
  for (const [name, value] of withKey([...request.query])) url.searchParams.append(name, value);
  const headers = Object.fromEntries(withKey(Object.entries(without(request.headers, ...NOT_PASSED))));
  headers["accept-encoding"] = "identity";
  const post = (body: Buffer | string): Promise<Dispatcher.ResponseData> =>
    dispatcher.request({
      origin: url.origin,
      path: url.pathname + url.search,
      method: method as Dispatcher.HttpMethod,
      headers,
      body: body.length > 0 ? body : null,
      signal,
    });

  if (asksNoUsage(request)) {
    const options = { ...without(at(json, "stream_options")), include_usage: true };
    const reply = await post(JSON.stringify({ ...json, stream_options: options }));
    // Some servers with OpenAI's API do not know the option.
    if (reply.statusCode !== 400 && reply.statusCode !== 422) return { reply, addedUsage: true };
    await reply.body.dump();
  }
  return { reply: await post(request.body), addedUsage: false };
}

export function asksNoUsage({ protocol, json }: GatewayRequest): boolean {
  return protocol === chat && at(json, "stream") === true && at(json, "stream_options.include_usage") !== true;
}

export function isUsageAlone(data: unknown): boolean {
  return at(data, "usage") != null && itemsAt(data, "choices").length === 0;
}

/** An error may quote the key. */
function withoutKey(body: Buffer, { key, token }: GatewayRequest): Buffer {
  return key && key.length >= 8 && body.includes(key) ? Buffer.from(body.toString().replaceAll(key, token)) : body;
}
