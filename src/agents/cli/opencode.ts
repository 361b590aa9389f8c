import { mapValues } from "../../lib/collections.ts";
import { MCP_START_MS } from "../agent.ts";
import type { CallResult } from "../trajectory/recorder.ts";
import type { Adapter, CliSettings } from "./adapter.ts";
import { at, numberAt, textAt } from "./json-fields.ts";
import { type StreamState, commandResult } from "./stream-state.ts";

const KEYS = new Map([
  ["anthropic", "ANTHROPIC_API_KEY"],
  ["openai", "OPENAI_API_KEY"],
  ["google", "GEMINI_API_KEY"],
  ["openrouter", "OPENROUTER_API_KEY"],
]);

const SWITCHED_OFF = ["AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD", "SHARE"];

export const opencode: Adapter = {
  package: "opencode-ai",
  bin: "opencode",
  statesCost: true,
  instructionsFile: ".config/opencode/AGENTS.md",
  skills: {
    dir: ".agents/skills",
    required: ["name", "description"],
    yaml: { forgives: /:/, uniqueKeys: "all", allowsTabs: true },
  },
  olderMcpOnly: true,
  keyOf: (model) => KEYS.get(model.split("/")[0] ?? ""),
  refuse: (model) =>
    /^[^/]+\/./.test(model) ? [] : [`opencode names a model with its provider, such as anthropic/${model}.`],

  start: (setup) => ({
    // Without a title it asks a model for one, and leaves that out of its usage. Only its log shows retries.
    args: [
      "run",
      "--format=json",
      `--model=${setup.model}`,
      setup.resume ? "--continue" : "--title=trial",
      "--print-logs",
      "--log-level=WARN",
      ...setup.args,
    ],
    env: Object.fromEntries(SWITCHED_OFF.map((name) => [`OPENCODE_DISABLE_${name}`, "1"])),
    files: { ".config/opencode/opencode.json": JSON.stringify(configOf(setup)) },
  }),

  prints: (event) => at(event, "sessionID") !== undefined && at(event, "type") !== undefined,

  read(event, stream) {
    const type = at(event, "type");
    const part = at(event, "part");
    if (type === "step_start") stream.hear();
    else if (type === "text") stream.say(textAt(part, "text") ?? "");
    else if (type === "tool_use") readCall(part, stream);
    else if (type === "step_finish") readStep(part, stream);
    else if (type === "error") readFailure(at(event, "error"), stream);
  },

  readError(line, stream) {
    const retried = / message="stream error" .*? small=false .*?error\.error="(?:AI_\w+: )?([^"]*)/.exec(line)?.[1];
    const unknown = /ProviderModelNotFoundError: ([^"\\]*)/.exec(line)?.[1];
    if (unknown !== undefined) stream.complain(unknown);
    // The stream's final error event has the status, and may come first.
    else if (retried !== undefined && !stream.completed) stream.complain(retried);
    stream.deadServer ??= / message="server unavailable" key=([\w-]+)/.exec(line)?.[1];
  },
};

function configOf({ model, baseUrl, mcp, env }: CliSettings): object {
  const [provider = "", ...name] = model.split("/");
  const key = KEYS.get(provider) ?? (provider === "compatible" ? "OPENAI_API_KEY" : "");
  return {
    permission: "allow",
    autoupdate: false,
    share: "disabled",
    provider: {
      [provider]: {
        ...(provider === "compatible" && { npm: "@ai-sdk/openai-compatible" }),
        options: { baseURL: baseUrl, apiKey: key in env ? `{env:${key}}` : undefined },
        // Otherwise it refuses a model that is newer than its own list.
        models: { [name.join("/")]: {} },
      },
    },
    mcp: mapValues(mcp, (server) => ({
      ...("url" in server
        ? { type: "remote", ...server, oauth: false }
        : { type: "local", command: [server.command, ...server.args], environment: server.env }),
      timeout: MCP_START_MS,
    })),
  };
}

function readCall(part: unknown, stream: StreamState): void {
  const id = textAt(part, "callID") ?? "";
  const tool = textAt(part, "tool") ?? "";
  const state = at(part, "state");
  // A call of an unknown tool, or with invalid arguments, shows as a successful call of `invalid`.
  if (tool === "invalid") {
    stream.begin(id, textAt(state, "input.tool") ?? tool, {});
    stream.end(id, { error: textAt(state, "input.error") ?? "invalid call" });
  } else {
    stream.begin(id, tool, at(state, "input"));
    stream.end(id, resultOf(state));
  }
}

function resultOf(state: unknown): CallResult {
  if (at(state, "status") !== "error") {
    return commandResult(textAt(state, "output") ?? "", numberAt(state, "metadata.exit"));
  }
  const error = textAt(state, "error") ?? "failed";
  return { error, refused: /^The user (rejected permission|has specified a rule)/.test(error) };
}

function readStep(part: unknown, stream: StreamState): void {
  const count = (name: string): number => numberAt(part, `tokens.${name}`) ?? 0;
  const [cached, written] = [count("cache.read"), count("cache.write")];
  if (at(part, "tokens")) {
    const output = count("output") + count("reasoning");
    // It gives a cost of zero for a model whose price it does not know.
    const costUsd = numberAt(part, "cost") || undefined;
    stream.addTokens({ input: count("input") + cached + written, cached, written, output, costUsd });
  }
  const reason = at(part, "reason");
  stream.completed = reason !== "tool-calls";
  if (reason === "stop") stream.trouble = undefined;
  stream.gaveUp = reason === "content-filter" ? "the model refused" : undefined;
}

function readFailure(error: unknown, stream: StreamState): void {
  stream.completed = true;
  const name = textAt(error, "name");
  const message = textAt(error, "data.message") ?? name ?? "an error";
  const code = /"code": ?"(\w+)"/.exec(textAt(error, "data.responseBody") ?? "")?.[1];
  if (name === "APIError") stream.complain(code ? `${message} (${code})` : message, numberAt(error, "data.statusCode"));
  else if (name === "ProviderAuthError") stream.complain(message, 401);
  else if (name !== "UnknownError") stream.gaveUp = message;
  else if (!stream.trouble) stream.complain(message);
}
