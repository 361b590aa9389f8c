import { mapValues } from "../../lib/collections.ts";
import type { CallResult } from "../trajectory/recorder.ts";
import type { Adapter } from "./adapter.ts";
import { at, contentAt, itemsAt, numberAt, parseLine, textAt } from "./json-fields.ts";
import { type StreamState, type Tokens, commandResult } from "./stream-state.ts";

export const gemini: Adapter = {
  package: "@google/gemini-cli",
  bin: "gemini",
  statesCost: false,
  instructionsFile: ".gemini/GEMINI.md",
  readsImports: true,
  skills: { dir: ".agents/skills", required: ["name", "description"] },
  olderMcpOnly: true,
  keyOf: () => "GEMINI_API_KEY",

  start: ({ model, baseUrl, args, mcp, env, resume }) => ({
    args: [
      `--model=${model}`,
      "--approval-mode=yolo",
      "--skip-trust",
      "--output-format=stream-json",
      ...(resume ? ["--resume=latest"] : []),
      ...args,
    ],
    // Without the second, it starts itself twice.
    env: { ...(baseUrl && { GOOGLE_GEMINI_BASE_URL: baseUrl }), GEMINI_CLI_NO_RELAUNCH: "true" },
    files: {
      ".gemini/settings.json": JSON.stringify({
        security: { auth: { selectedType: usesVertex(env) ? "vertex-ai" : "gemini-api-key" } },
        general: { enableAutoUpdate: false, maxAttempts: 3 },
        // It has no terminal, and a complaint about colours would be quoted in every failure.
        ui: { showCompatibilityWarnings: false },
        privacy: { usageStatisticsEnabled: false },
        telemetry: { enabled: false },
        mcpServers: mapValues(mcp, (server) =>
          "url" in server
            ? { httpUrl: server.url, headers: literal(server.headers) }
            : { ...server, env: literal(server.env) },
        ),
      }),
    },
  }),

  prints: (event) =>
    (at(event, "type") === "init" && at(event, "session_id") !== undefined) || at(event, "tool_id") !== undefined,

  read(event, stream) {
    const type = at(event, "type");
    const id = textAt(event, "tool_id") ?? "";
    if (type === "init") stream.model = textAt(event, "model") ?? null;
    else if (type === "tool_use") stream.begin(id, textAt(event, "tool_name") ?? "", at(event, "parameters"));
    else if (type === "tool_result") stream.end(id, resultOf(event));
    else if (type === "result") readEnd(event, stream);
    else if (type === "error" && at(event, "severity") === "error") readInvalidReply(event, stream);
    else if (type === "message") {
      const text = textAt(event, "content") ?? "";
      if (at(event, "role") === "assistant") stream.sayPart(text);
      else stream.prompt ||= text;
    }
  },

  // Its stream has neither retries nor statuses.
  readError(line, stream) {
    const [, kind = "", body] =
      /^(?:Attempt \d+ failed|Error when talking to Gemini).*?(\w*)Error: (.*)/.exec(line) ?? [];
    if (body !== undefined) {
      const json = parseLine(body);
      const status = numberAt(json, "error.code") ?? (kind.endsWith("Quota") ? 429 : undefined);
      const message = textAt(json, "error.message") ?? body;
      // This is only the first line of what the result, which may come first, says in full.
      stream.complain(stream.trouble?.message.includes(message) ? stream.trouble.message : message, status);
    } else if (/^Attempt \d+ failed/.test(line) && !stream.trouble) stream.complain(line);
    else if (line.includes("must specify the GEMINI_API_KEY")) stream.complain(line, 401);
  },

  // Its stream shows a failed command as a success, and has no usage where the run is cut short.
  log: {
    glob: ".gemini/tmp/*/chats/*.jsonl",
    reader(stream) {
      let counted: unknown;
      return (entry) => {
        if (!stream.completed && at(entry, "tokens") && at(entry, "id") !== counted) {
          counted = at(entry, "id");
          stream.addTokens(tokensOf(at(entry, "tokens"), ["total", "input", "cached"]));
        }
        for (const call of itemsAt(entry, "toolCalls")) {
          if (at(call, "name") !== "run_shell_command") continue;
          const told = textAt(itemsAt(call, "result")[0], "functionResponse.response.output")?.slice(-1000) ?? "";
          const code = /\nExit Code: (\d+)(\n(Signal|Background PIDs|Process Group PGID): .*)*(\n<\/\w+>)?$/.exec(
            told,
          )?.[1];
          if (code === undefined) continue;
          stream.recorder.amend(textAt(call, "id") ?? "", (output) => commandResult(output, Number(code)));
        }
      };
    },
  },
};

function usesVertex(env: Record<string, string>): boolean {
  return !/^(0|false|)$/i.test(env["GOOGLE_GENAI_USE_VERTEXAI"] ?? "");
}

/** It would read a `$` in a password as the start of a variable. */
function literal(values: Record<string, string>): Record<string, string> {
  return mapValues(values, (value) => value.replaceAll("$", "\\$"));
}

function resultOf(event: unknown): CallResult {
  if (at(event, "status") !== "error") return { output: textAt(event, "output") };
  const message = textAt(event, "error.message") ?? textAt(event, "output") ?? "failed";
  // An MCP tool's error text is nested in a copy of the whole exchange.
  const response = parseLine(/ with response: \[(.*)\]$/s.exec(message.slice(0, 100_000))?.[1] ?? "");
  const error = contentAt(response, "functionResponse.response.content") || message;
  return { error, refused: at(event, "error.type") === "policy_violation" };
}

/** The result that follows is an error with no cause. A reply that is cut off is the provider's error. */
function readInvalidReply(event: unknown, stream: StreamState): void {
  const message = textAt(event, "message") ?? "an error";
  if (message.includes("without a finish reason")) stream.complain(message);
  else stream.gaveUp = message;
}

function readEnd(event: unknown, stream: StreamState): void {
  stream.completed = true;
  if (at(event, "stats")) stream.setTokens(tokensOf(at(event, "stats"), ["total_tokens", "input_tokens", "cached"]));
  const message = textAt(event, "error.message") ?? textAt(event, "error.type");
  if (at(event, "status") !== "error") [stream.trouble, stream.gaveUp] = [undefined, undefined];
  else if (message === undefined) stream.gaveUp ??= stream.trouble ? undefined : "an error";
  else if (!message.startsWith("[API Error")) stream.gaveUp = message;
  // Standard error has the status, and may come first.
  else if (stream.trouble?.kind !== "lasting") stream.complain(message, stream.trouble?.status);
}

/** Its own count of output leaves out thinking, which is paid for. */
function tokensOf(usage: unknown, names: string[]): Tokens {
  const [total, input, cached] = names.map((name) => numberAt(usage, name));
  return { input, cached, output: total === undefined || input === undefined ? undefined : total - input };
}
