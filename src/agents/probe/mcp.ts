import {
  Client,
  SdkHttpError,
  StreamableHTTPClientTransport,
  type Transport,
  UnsupportedProtocolVersionError,
  specTypeSchemas,
} from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import retry from "p-retry";
import { ProxyAgent } from "undici";
import * as z from "zod";
import { codeOf, messageOf } from "../../lib/input/errors.ts";
import { isObject } from "../../lib/input/json.ts";
import type { Environment } from "../../lib/process/environment.ts";
import { collectOutput } from "../../lib/process/output.ts";
import { excerpt } from "../../lib/text/cut.ts";
import { VERSION } from "../../version.ts";
import { MCP_START_MS } from "../agent.ts";
import { stderrTail } from "../failure-messages.ts";
import { proxyFor } from "../http-request.ts";
import type { McpServer } from "../schema.ts";

const MOST_PAGES = 100;

export interface ServerAnswer {
  tools: string[];
  problem?: string;
  outage?: boolean;
  /** Of a reply over HTTP that failed. */
  status?: number;
  /** Claude Code's name for a plugin's server that asks a person to sign in, which no trial can. */
  needsSignIn?: string;
}

/** Connects to an MCP server as an agent would, and lists its tools. */
export async function askServer(
  name: string,
  server: McpServer,
  environment: Environment,
  olderProtocolOnly = false,
): Promise<ServerAnswer> {
  let stderr = collectOutput();
  const transport = (): Transport => {
    if ("url" in server) {
      const url = new URL(server.url);
      const proxy = proxyFor(url);
      return new StreamableHTTPClientTransport(url, {
        requestInit: { headers: server.headers },
        fetch: proxy
          ? (to, init) => fetch(to, { ...init, dispatcher: new ProxyAgent(proxy) } as RequestInit)
          : undefined,
      });
    }
    const stdio = new StdioClientTransport({
      ...environment.launch([server.command, ...server.args], server.env),
      stderr: "pipe",
    });
    stderr = collectOutput();
    stdio.stderr?.on("data", (chunk: Buffer) => stderr.add(chunk));
    return stdio;
  };
  // The older handshake goes first, because an older server may ignore the current one until the time is up.
  const ask = (): Promise<string[]> =>
    listTools(transport(), "legacy", environment.signal).catch((error: unknown) => {
      if (olderProtocolOnly || !refusesOlderProtocol(error)) throw error;
      return listTools(transport(), "auto", environment.signal);
    });
  try {
    // A hiccup of the network in one arm must not read as a regression, and `npx` needs the network too.
    const tools = await retry(ask, {
      retries: 2,
      minTimeout: 500,
      shouldRetry: ({ error }) => !(timedOut(error) || error instanceof InvalidTool || refusesOlderProtocol(error)),
      signal: environment.signal,
    });
    return { tools: tools.map((tool) => `${name}.${tool}`) };
  } catch (error) {
    environment.signal.throwIfAborted();
    if (error instanceof InvalidTool) {
      return { tools: [], problem: `The MCP server \`${name}\` lists an invalid tool, ${error.message}` };
    }
    if (olderProtocolOnly && refusesOlderProtocol(error)) {
      const advice = "Let it accept the `initialize` handshake too.";
      return {
        tools: [],
        problem: `The MCP server \`${name}\` speaks only a newer protocol than this agent. ${advice}`,
      };
    }
    const cause = errorOutputOf(stderr.end()) || causeOf(error);
    const status = error instanceof SdkHttpError ? error.status : 0;
    const outage = status === 429 || status >= 500;
    return { tools: [], problem: `The MCP server \`${name}\` failed to start: ${cause}`, outage, status };
  }
}

class InvalidTool extends Error {}

/** Any tools, so that an invalid one can be named. */
const pageSchema = z.object({ tools: z.array(z.unknown()), nextCursor: z.string().nullish() });

async function listTools(transport: Transport, mode: "legacy" | "auto", signal: AbortSignal): Promise<string[]> {
  const client = new Client({ name: "benchgate", version: VERSION }, { versionNegotiation: { mode } });
  const options = { signal, timeout: MCP_START_MS };
  try {
    await client.connect(transport, options);
    if (!client.getServerCapabilities()?.tools) return [];
    const names: string[] = [];
    let cursor: string | undefined;
    for (let page = 0; page < MOST_PAGES; page++) {
      const { tools, nextCursor } = await client.request(
        { method: "tools/list", params: { cursor } },
        pageSchema,
        options,
      );
      names.push(...tools.map(nameOf));
      if (!nextCursor) break;
      cursor = nextCursor;
    }
    return names;
  } finally {
    await client.close();
  }
}

function nameOf(tool: unknown): string {
  const result = specTypeSchemas.Tool["~standard"].validate(tool);
  if (!result.issues) return result.value.name;
  const [issue] = result.issues;
  const place = issue?.path?.map((part) => String(typeof part === "object" ? part.key : part)).join(".") || "the top";
  const name = isObject(tool) && typeof tool["name"] === "string" ? tool["name"] : "?";
  const cause = issue?.message.replace("Invalid input: ", "");
  throw new InvalidTool(excerpt(`\`${name}\`: at ${place}, ${cause}.`, 400));
}

function refusesOlderProtocol(error: unknown): boolean {
  return (
    error instanceof UnsupportedProtocolVersionError || /unsupported protocol version|-32022/i.test(messageOf(error))
  );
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
  const status = error instanceof SdkHttpError ? error.status : codeOf(error);
  const beneath = error instanceof Error && error.cause ? messageOf(error.cause) || codeOf(error.cause) : status;
  return excerpt(`${said.replaceAll(/\s+/g, " ")}${beneath ? ` (${beneath})` : ""}`, 400);
}
