import { once } from "node:events";
import { type IncomingMessage, type ServerResponse, createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { gunzipSync } from "node:zlib";
import { messageOf } from "../lib/input/errors.ts";
import { isObject } from "../lib/input/json.ts";
import { MEGABYTE } from "../lib/input/text.ts";
import { protocolOf } from "./protocols/index.ts";
import { parsed } from "./protocols/protocol.ts";
import type { GatewayRequest } from "./request.ts";
import { type Route, pathBelow } from "./routes.ts";

/** Above what any of the providers accepts in a request to a model. */
const LARGEST_REQUEST = 128 * MEGABYTE;

export const TOKEN_PREFIX = "benchgate-token-";
const TOKEN = new RegExp(`${TOKEN_PREFIX}[0-9a-f]{32}`);

/** What one token gives access to. */
export interface Grant {
  route: Route;
  key: string | undefined;
  handle(request: GatewayRequest, response: ServerResponse): Promise<void>;
}

export interface GatewayServer {
  /** As `127.0.0.1:PORT`. */
  host: string;
  /** By token. Deleting an entry revokes the token. */
  grants: Map<string, Grant>;
  close(): void;
}

export async function listen(): Promise<GatewayServer> {
  const grants = new Map<string, Grant>();
  // Idle connections stay open, however long a tool runs.
  const server = createServer({ keepAliveTimeout: 0, noDelay: true }, (incoming, response) => {
    serve(grants, incoming, response).catch((error: unknown) => refuse(response, 500, messageOf(error)));
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return {
    host: `127.0.0.1:${(server.address() as AddressInfo).port}`,
    grants,
    close: () => server.close().closeAllConnections(),
  };
}

async function serve(grants: Map<string, Grant>, incoming: IncomingMessage, response: ServerResponse): Promise<void> {
  const { method = "GET", headers } = incoming;
  const url = new URL(incoming.url ?? "/", "http://gateway");
  const offered = [headers["x-api-key"], headers["x-goog-api-key"], headers["api-key"], headers.authorization];
  const token = TOKEN.exec([...offered, url.searchParams.get("key")].join(" "))?.[0] ?? "";
  const grant = grants.get(token);
  if (!grant) return refuse(response, 401, "invalid token, or its trial has ended.");

  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of incoming as AsyncIterable<Buffer>) {
    size += chunk.length;
    if (size > LARGEST_REQUEST) return refuse(response, 413, `the request is over ${LARGEST_REQUEST / MEGABYTE} MB.`);
    chunks.push(chunk);
  }
  const { route, key } = grant;
  const path = pathBelow(route, url.pathname);
  let body = Buffer.concat(chunks);
  if (headers["content-encoding"] === "gzip") {
    body = gunzipSync(body, { maxOutputLength: LARGEST_REQUEST });
    delete headers["content-encoding"];
  }
  const data = parsed(body.toString());
  const json = isObject(data) ? data : undefined;
  const protocol = json && protocolOf(method, path);
  await grant.handle(
    { route, method, path, query: url.searchParams, headers, body, json, protocol, token, key },
    response,
  );
}

/** An error of the gateway's own, in a form that every provider's SDK can read. */
export function refuse(response: ServerResponse, status: number, cause: string): void {
  if (response.headersSent) return void response.destroy();
  const error = { type: "gateway_error", code: status, message: `benchgate: ${cause}` };
  response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify({ type: "error", error }));
}
