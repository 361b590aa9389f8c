import { setTimeout } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import * as z from "zod";
import { at, textAt } from "../../agents/cli/json-fields.ts";
import type { McpServer } from "../../agents/schema.ts";
import { isObject } from "../../lib/input/json.ts";
import type { Mock } from "../../suite/fault-schema.ts";
import type { FaultSchedule } from "./schedule.ts";

/** What to do with a message to an MCP server. With none of these it is forwarded. */
export interface Interception {
  reply?: object;
  hang?: boolean;
  cut?: boolean;
}

const toolResultSchema = z.strictObject({
  content: z.array(z.looseObject({ type: z.enum(["text", "image", "audio", "resource", "resource_link"]) })).min(1),
  structuredContent: z.unknown().optional(),
  isError: z.boolean().optional(),
  resultType: z.string().optional(),
  _meta: z.unknown().optional(),
});

/** Runs a stdio server, and asks benchgate what to do with each tool call. Some CLIs would expand a dollar sign in it. */
const RELAY = `
const [url, command, ...args] = process.argv.slice(1);
const server = child_process.spawn(command, args, { stdio: ["pipe", "pipe", "inherit"] });
server.on("close", (code) => process.stdout.write("", () => process.exit(code ?? 1)));
server.stdin.on("error", () => {});
process.on("SIGTERM", () => server.kill());
const parse = (line) => { try { return JSON.parse(line) ?? {}; } catch { return {}; } };
const cutIds = new Set();
readline.createInterface({ input: process.stdin }).on("close", () => server.stdin.end()).on("line", (line) => {
  const { method, id } = parse(line);
  if (method !== "tools/call") return server.stdin.write(line + os.EOL);
  http.request(url, { method: "POST", agent: false }, async (response) => {
    const { reply, hang, cut } = await require("stream/consumers").json(response);
    if (cut) cutIds.add(id);
    if (reply) process.stdout.write(JSON.stringify(reply) + os.EOL);
    else if (!hang) server.stdin.write(line + os.EOL);
  }).end(line);
});
readline.createInterface({ input: server.stdout }).on("line", (line) => {
  const { method, id } = cutIds.size > 0 ? parse(line) : {};
  if (method || !cutIds.has(id)) return process.stdout.write(line + os.EOL);
  process.stdout.write(line.slice(0, line.length / 2), () => server.kill("SIGKILL"));
});
`;

export function behindRelay(server: Extract<McpServer, { command: string }>, url: string): McpServer {
  return { ...server, command: process.execPath, args: ["-e", RELAY, "--", url, server.command, ...server.args] };
}

export function serverOf(tool: string): string {
  return tool.slice(0, tool.indexOf("."));
}

/** A result that was copied from a real server is already in the protocol's form. */
function toolResultOf(value: unknown): object {
  if (toolResultSchema.safeParse(value).success) return value as object;
  const content = [{ type: "text", text: typeof value === "string" ? value : JSON.stringify(value) }];
  return { content, ...(isObject(value) && { structuredContent: value }) };
}

/** Faults come first. A tool that has mocks is never forwarded, so that no call reaches a live account. */
export async function intercept(
  server: string,
  message: unknown,
  { schedule, mocks, signal }: { schedule: FaultSchedule; mocks: Mock[]; signal: AbortSignal },
): Promise<Interception> {
  if (at(message, "method") !== "tools/call") return {};
  const name = `${server}.${textAt(message, "params.name")}`;
  const applies = ({ tool }: { tool?: string }): boolean => tool === name || tool === `${server}.*`;
  const replyWith = (value: unknown, isError: boolean): Interception => {
    const result = { resultType: "complete", isError, ...toolResultOf(value) };
    return { reply: { jsonrpc: "2.0", id: at(message, "id"), result } };
  };

  const { lagMs, failure } = schedule.next(applies);
  if (lagMs > 0) await setTimeout(lagMs, undefined, { signal });
  if (failure?.kind === "hang") return { hang: true };
  if (failure?.kind === "fail") return replyWith(failure.fault.message ?? `${name}: temporarily unavailable`, true);
  const own = mocks.filter(applies);
  if (own.length === 0) return { cut: failure !== undefined };
  if (failure) return replyWith("Connection closed", true);
  const given = at(message, "params.arguments");
  const mock = own.find(({ input = {} }) =>
    Object.entries(input).every(([key, value]) => isObject(given) && isDeepStrictEqual(given[key], value)),
  );
  if (!mock) return replyWith(`${name} has no result for these arguments.`, true);
  return mock.error === undefined ? replyWith(mock.result, false) : replyWith(mock.error, true);
}
