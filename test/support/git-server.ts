import { spawn } from "node:child_process";
import { once } from "node:events";
import { type IncomingMessage, type ServerResponse, createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { execaSync } from "execa";
import { onTestFinished } from "vitest";
import { folder } from "./folders.ts";

/** A token as it is written in a Basic header. */
export const basic = (token: string) => Buffer.from(`x-access-token:${token}`).toString("base64");

/** Git's own HTTP backend on loopback. With a token, it answers 401 to a request without it. */
export async function gitServer(token?: string) {
  const root = folder();
  const headers: string[] = [];
  const demanded = token && `Basic ${basic(token)}`;
  const url = await listen((request, response) => {
    const sent = (request.headersDistinct.authorization ?? []).join(", ");
    headers.push(sent);
    if (demanded && sent !== demanded) response.writeHead(401, { "www-authenticate": 'Basic realm="git"' }).end();
    else backend(root, request, response);
  });
  return {
    url,
    /** The Authorization header of each request so far. */
    headers,
    /** Serves a copy of a repository as `name`, or brings that copy up to date. */
    publish(name: string, from: string) {
      const bare = join(root, `${name}.git`);
      execaSync("git", ["init", "-q", "--bare", "-b", "main", bare]);
      execaSync("git", ["config", "uploadpack.allowFilter", "true"], { cwd: bare });
      execaSync("git", ["push", "-q", "--mirror", bare], { cwd: from });
      return `${url}/${name}.git`;
    },
  };
}

/** The URL of a loopback server that closes when the test ends. */
export async function listen(handle: (request: IncomingMessage, response: ServerResponse) => void) {
  const server = createServer(handle).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

function backend(root: string, request: IncomingMessage, response: ServerResponse) {
  const { pathname, search } = new URL(request.url ?? "/", "http://server");
  const child = spawn("git", ["http-backend"], {
    stdio: ["pipe", "pipe", "ignore"],
    env: {
      PATH: process.env.PATH,
      GIT_PROJECT_ROOT: root,
      GIT_HTTP_EXPORT_ALL: "1",
      GIT_PROTOCOL: String(request.headers["git-protocol"] ?? ""),
      PATH_INFO: decodeURIComponent(pathname),
      QUERY_STRING: search.slice(1),
      REQUEST_METHOD: request.method,
      REMOTE_USER: "test",
      CONTENT_TYPE: request.headers["content-type"],
      HTTP_CONTENT_ENCODING: request.headers["content-encoding"],
    },
  });
  const chunks: Buffer[] = [];
  request.pipe(child.stdin.on("error", () => undefined));
  child.stdout.on("data", (chunk: Buffer) => chunks.push(chunk));
  child.on("close", () => {
    const reply = Buffer.concat(chunks);
    const split = reply.indexOf("\r\n\r\n");
    const lines = reply.subarray(0, split).toString().split("\r\n");
    const { Status = "200", ...fields } = Object.fromEntries(lines.map((line) => line.split(": ")));
    response.writeHead(Number.parseInt(Status), fields).end(reply.subarray(split + 4));
  });
}
