import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js";
import retry from "p-retry";
import { codeOf, messageOf } from "../../lib/input/errors.ts";
import type { Environment } from "../../lib/process/environment.ts";
import { collectOutput } from "../../lib/process/output.ts";
import { excerpt } from "../../lib/text/cut.ts";
import { VERSION } from "../../version.ts";
import { MCP_START_MS } from "../agent.ts";
import { stderrTail } from "../failure-messages.ts";
import type { McpServer } from "../schema.ts";

const MOST_PAGES = 100;

/** Connects to an MCP server as an agent would, and lists its tools. */
export async function askServer(
  name: string,
  server: McpServer,
  environment: Environment,
): Promise<{ tools: string[]; problem?: string; outage?: boolean }> {
  let stderr = collectOutput();
  const transport = (): Transport => {
    if ("url" in server) {
      return new StreamableHTTPClientTransport(new URL(server.url), { requestInit: { headers: server.headers } });
    }
    const stdio = new StdioClientTransport({
      ...environment.launch([server.command, ...server.args], server.env),
      stderr: "pipe",
    });
    stderr = collectOutput();
    stdio.stderr?.on("data", (chunk: Buffer) => stderr.add(chunk));
    return stdio;
  };
  try {
    // A hiccup of the network in one arm must not read as a regression, and `npx` needs the network too.
    const tools = await retry(() => listTools(transport(), environment.signal), {
      retries: 2,
      minTimeout: 500,
      shouldRetry: ({ error }) => !timedOut(error),
      signal: environment.signal,
    });
    return { tools: tools.map((tool) => `${name}.${tool}`) };
  } catch (error) {
    environment.signal.throwIfAborted();
    const cause = errorOutputOf(stderr.end()) || causeOf(error);
    const status = "url" in server ? Number(codeOf(error)) : 0;
    const outage = status === 429 || status >= 500;
    return { tools: [], problem: `The MCP server \`${name}\` failed to start: ${cause}`, outage };
  }
}

async function listTools(transport: Transport, signal: AbortSignal): Promise<string[]> {
  const client = new Client({ name: "benchgate", version: VERSION });
  const options = { signal, timeout: MCP_START_MS };
  try {
    await client.connect(transport, options);
    if (!client.getServerCapabilities()?.tools) return [];
    const names: string[] = [];
    let cursor: string | undefined;
    for (let page = 0; page < MOST_PAGES; page++) {
      const { tools, nextCursor } = await client.listTools(cursor === undefined ? undefined : { cursor }, options);
      names.push(...tools.map((tool) => tool.name));
      cursor = nextCursor;
      if (cursor === undefined) break;
    }
    return names;
  } finally {
    await client.close();
  }
}

/** A crash report names its error on one line, among code and stack frames. */
function errorOutputOf(stderr: string): string {
  const line = stderr.split("\n").findLast((each) => /^[\w.]*(Error|Exception)\b.*:/.test(each));
  return line === undefined ? stderrTail(stderr) : excerpt(line, 400);
}

function timedOut(error: unknown): boolean {
  return messageOf(error).includes("Request timed out");
}

function causeOf(error: unknown): string {
  const said = messageOf(error);
  if (said.includes("Connection closed")) return "it exited without answering.";
  if (timedOut(error)) return `it did not answer within ${MCP_START_MS / 1000} seconds.`;
  const beneath = error instanceof Error && error.cause ? messageOf(error.cause) || codeOf(error.cause) : codeOf(error);
  return excerpt(`${said.replaceAll(/\s+/g, " ")}${beneath ? ` (${beneath})` : ""}`, 400);
}
