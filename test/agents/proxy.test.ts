import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { createServer as createSecureServer } from "node:https";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { RUN, oneTask } from "../support/agent-suites.ts";
import { benchgate } from "../support/cli.ts";
import { folder } from "../support/folders.ts";
import { needProgram } from "../support/needs.ts";

const URL = "https://service.test/";
const RESULTS = {
  initialize: { protocolVersion: "2025-06-18", capabilities: {}, serverInfo: { name: "docs", version: "1" } },
};

test.for([
  ["an HTTP agent", { agent: { use: "http", url: URL } }],
  ["the probe of an MCP server", { agent: { command: "echo 42" }, mcp: { docs: { url: URL } } }],
] as const)("%s goes through the job's proxy", async ([, treatment], context) => {
  const cwd = folder();
  const flags = "req -x509 -newkey rsa:2048 -nodes -keyout key -out cert -subj /CN=service.test";
  await execa(needProgram(context, "openssl"), flags.split(" "), { cwd });
  const [key, cert] = ["key", "cert"].map((name) => readFileSync(join(cwd, name)));
  const service = createSecureServer({ key, cert }, async (request, response) => {
    if (request.method !== "POST") return void response.writeHead(405).end();
    const { id, method, jsonrpc } = (await json(request)) as { id: number; method: "initialize"; jsonrpc?: string };
    const reply = jsonrpc ? { jsonrpc, id, result: RESULTS[method] } : { answer: "42" };
    response.writeHead(jsonrpc && id === undefined ? 202 : 200, { "content-type": "application/json" });
    response.end(JSON.stringify(reply));
  });
  const tunnels = new Set<string>();
  const proxy = createServer().on("connect", (request, socket) => {
    tunnels.add(request.url!);
    socket.on("error", () => {}).write("HTTP/1.1 200 OK\r\n\r\n");
    service.emit("connection", socket);
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void proxy.close());

  const address = `http://127.0.0.1:${(proxy.address() as AddressInfo).port}`;
  const env = { https_proxy: address, npm_config_https_proxy: address, NODE_EXTRA_CA_CERTS: join(cwd, "cert") };
  const repo = oneTask({ treatment, rubric: [{ answer: { equals: "42" } }], run: { sandbox: "off" } });
  const { stderr } = await benchgate(repo.dir, RUN, env);
  expect([...tunnels], stderr).toEqual(["service.test:443"]);
  expect(repo.outcomes(), stderr).toEqual({ job: "pass" });
});
