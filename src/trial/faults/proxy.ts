import { once } from "node:events";
import { type IncomingMessage, type ServerResponse, createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { requestTo } from "../../agents/http-request.ts";
import type { Environment } from "../../lib/process/environment.ts";

export interface LocalServer {
  /** `127.0.0.1:PORT`. A trial that starts later can reach it. */
  host: string;
  close(): void;
}

export type Handler = (request: IncomingMessage, body: Buffer, response: ServerResponse) => Promise<unknown>;

/** Where the handler fails, the connection breaks, as it would without this proxy. */
export async function serveLocally(handle: Handler): Promise<LocalServer> {
  const server = createServer((request, response) => {
    buffer(request)
      .then((body) => handle(request, body, response))
      .catch(() => response.destroy());
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    host: `127.0.0.1:${(server.address() as AddressInfo).port}`,
    close: () => server.close().closeAllConnections(),
  };
}

/** Forwards a request to the same path at `target`. A reply that is `cut` breaks off in the middle of its first part. */
export async function forward(
  [request, body, response]: Parameters<Handler>,
  { target, environment, cut }: { target: URL; environment: Environment; cut: boolean },
): Promise<void> {
  const { "transfer-encoding": _, expect: __, ...own } = request.headers;
  const headers = { ...own, host: target.host, connection: "close" };
  const onward = requestTo(target, environment, { method: request.method, path: request.url, headers });
  response.on("close", () => onward.destroy());
  const [reply] = (await once(onward.on("error", () => {}).end(body), "response")) as [IncomingMessage];
  const { connection: ___, ...replyHeaders } = reply.headers;
  response.writeHead(reply.statusCode!, replyHeaders);
  if (!cut) {
    response.flushHeaders();
    return pipeline(reply, response);
  }
  for await (const chunk of reply as AsyncIterable<Buffer>) {
    await new Promise((written) => response.write(chunk.subarray(0, chunk.length >> 1), written));
    break;
  }
  response.destroy();
}
