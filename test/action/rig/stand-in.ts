// A stand-in for GitHub on loopback. It needs no running test, so a script in a namespace can start it too.
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";
import { completeReply, operationFor, requestProblems } from "./openapi.ts";
import { FORBIDDEN, Refusal, isPermitted, restRoutes, restState } from "./rest.ts";
import { resultsService } from "./results.ts";

export const TOKEN = "ghs_job0token0for0tests";

export async function standIn() {
  const results = resultsService(() => origin);
  const state = restState();
  const routes = restRoutes(state, results);
  /** Where a request or a reply strayed from GitHub's description. */
  const problems: string[] = [];
  const calls: string[] = [];
  /** By operation: runs before it, and may throw a Refusal. */
  const before: Record<string, (() => void) | undefined> = {};

  function answer(method: string, url: URL, bytes: Buffer) {
    const match = operationFor(Object.keys(routes), method, url.pathname.replace(/^\/api\/v3/, ""));
    if (!match) throw new Error(`${method} ${url.pathname} is no operation that the stand-in has`);
    const { operation, params } = match;
    const id = operation.operationId;
    const body = bytes.length > 0 ? JSON.parse(bytes.toString()) : undefined;
    calls.push(id);
    problems.push(...requestProblems(operation, url.searchParams, body).map((each) => `${id} request: ${each}`));
    if (state.permissions && !isPermitted(state.permissions, id, method)) throw FORBIDDEN;
    before[id]?.();
    const [status, data, headers] = routes[id]({ ...Object.fromEntries(url.searchParams), ...params }, body);
    const page = Array.isArray(data) ? pageOf(data, url) : { data, headers };
    const reply = completeReply(operation, status, page.data);
    problems.push(...reply.problems.map((each) => `${id} reply: ${each}`));
    return { status, body: reply.body, headers: page.headers };
  }

  const server = createServer(async (request, response) => {
    const url = new URL(request.url!, origin);
    const bytes = await buffer(request).catch(() => Buffer.alloc(0));
    const send = ({ status, body, headers }) =>
      response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(body));
    try {
      if (!url.pathname.startsWith("/api/")) return results.handle(request, url, bytes, response);
      if (!request.headers.authorization?.endsWith(` ${TOKEN}`)) throw new Refusal(401, "Bad credentials");
      if (url.pathname === "/api/graphql")
        return send({ status: 200, body: { data: { viewer: state.caller } }, headers: {} });
      return send(answer(request.method!, url, bytes));
    } catch (error: any) {
      if (!(error instanceof Refusal)) problems.push(error.stack);
      return send({ status: error.status ?? 400, body: { message: error.message }, headers: error.headers });
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

  const close = () => server.close().closeAllConnections();
  return Object.assign(state, { origin, apiUrl: `${origin}/api/v3`, results, problems, calls, before, close });
}

function pageOf(list: unknown[], url: URL) {
  const size = Math.min(100, Number(url.searchParams.get("per_page") ?? 30));
  const page = Number(url.searchParams.get("page") ?? 1);
  const next = new URL(url);
  next.searchParams.set("page", String(page + 1));
  const headers = page * size < list.length ? { link: `<${next.href}>; rel="next"` } : {};
  return { data: list.slice((page - 1) * size, page * size), headers };
}
