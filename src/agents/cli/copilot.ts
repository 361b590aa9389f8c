import { mapValues } from "../../lib/collections.ts";
import { MCP_START_MS } from "../agent.ts";
import { PROVIDERS, type ProviderName } from "../providers.ts";
import type { CallResult } from "../trajectory/recorder.ts";
import type { Adapter, CliSettings } from "./adapter.ts";
import { at, itemsAt, numberAt, textAt } from "./json-fields.ts";
import { type StreamState, commandResult } from "./stream-state.ts";

/** By the first part of a model's name. */
const VENDORS = new Map<string, { provider: ProviderName; wireApi?: string }>([
  ["anthropic", { provider: "anthropic" }],
  ["openai", { provider: "openai", wireApi: "responses" }],
  ["compatible", { provider: "openai" }],
]);

/** The id is in its system prompt, where a random one would stop a replay. A later turn resumes the session by it. */
const SESSION = "00000000-0000-4000-8000-000000000000";

export const copilot: Adapter = {
  package: "@github/copilot",
  bin: "copilot",
  statesCost: false,
  hasRunningTotal: () => true,
  instructionsFile: ".copilot/copilot-instructions.md",
  readsImports: true,
  skills: {
    dir: ".agents/skills",
    required: [],
    needsSkillFile: true,
    needsFrontMatter: true,
    yaml: { forgives: /^!/, uniqueKeys: "all" },
    longestName: 64,
    longestDescription: 1024,
  },
  keyOf(model) {
    const provider = copilotProvider(model);
    return provider && PROVIDERS[provider].keys[0];
  },
  refuse: (model) =>
    copilotProvider(model) && /^[^/]+\/./.test(model)
      ? []
      : ["copilot names a model with its provider: anthropic/NAME, openai/NAME, or compatible/NAME with a `baseUrl`."],

  start: (setup) => ({
    args: [
      "--output-format=json",
      `--model=${setup.model.slice(setup.model.indexOf("/") + 1)}`,
      `--session-id=${SESSION}`,
      "--allow-all",
      "--no-ask-user",
      ...setup.args,
    ],
    // Offline, it reaches only the provider: no sign-in, telemetry or update.
    env: { ...providerOf(setup), COPILOT_OFFLINE: "true", COPILOT_AUTO_UPDATE: "false" },
    files: {
      ".copilot/mcp-config.json": JSON.stringify({
        mcpServers: mapValues(setup.mcp, (server) => ({
          type: "url" in server ? "http" : "local",
          ...server,
          tools: ["*"],
          timeout: MCP_START_MS,
        })),
      }),
    },
  }),

  prints: (event) => /^(session|user|assistant)\.\w+$/.test(textAt(event, "type") ?? "") && !!at(event, "data"),

  read(event, stream) {
    const type = at(event, "type");
    const data = at(event, "data");
    const id = textAt(data, "toolCallId") ?? "";
    if (type === "user.message") stream.prompt ||= textAt(data, "content") ?? "";
    else if (type === "assistant.message") readReply(data, stream);
    else if (type === "tool.execution_start") stream.begin(id, toolOf(data), at(data, "arguments"));
    else if (type === "tool.execution_complete") stream.end(id, resultOf(data));
    else if (type === "model.call_failure") {
      stream.complain(textAt(data, "errorMessage") ?? "a failed request", numberAt(data, "statusCode"));
    } else if (type === "session.error" && !stream.trouble) {
      stream.complain(textAt(data, "message") ?? "an error", numberAt(data, "statusCode"));
    } else if (type === "session.mcp_server_status_changed" && at(data, "status") === "failed") {
      if (at(data, "configSource") === "user") stream.deadServer = textAt(data, "serverName");
    } else if (type === "result") stream.completed = true;
  },

  // Its stream has no token counts.
  log: {
    glob: ".copilot/session-state/*/events.jsonl",
    reader: (stream) => (entry) => {
      if (at(entry, "type") !== "session.shutdown") return;
      stream.setTokens(
        ...itemsAt(entry, "data.accountingSnapshot.modelMetrics").map((model) => ({
          input: numberAt(model, "usage.inputTokens"),
          cached: numberAt(model, "usage.cacheReadTokens"),
          written: numberAt(model, "usage.cacheWriteTokens"),
          output: numberAt(model, "usage.outputTokens"),
        })),
      );
    },
  },
};

export function copilotProvider(model: string): ProviderName | undefined {
  return VENDORS.get(model.split("/")[0]!)?.provider;
}

function providerOf({ model, baseUrl, env }: CliSettings): Record<string, string> {
  const { provider, wireApi } = VENDORS.get(model.split("/")[0]!)!;
  const key = PROVIDERS[provider].keys.map((name) => env[name]).find(Boolean);
  return {
    COPILOT_PROVIDER_TYPE: provider,
    COPILOT_PROVIDER_BASE_URL: baseUrl ?? PROVIDERS[provider].baseUrl,
    ...(wireApi && { COPILOT_PROVIDER_WIRE_API: wireApi }),
    ...(key && { COPILOT_PROVIDER_API_KEY: key }),
  };
}

function readReply(data: unknown, stream: StreamState): void {
  stream.model ??= textAt(data, "model") ?? null;
  stream.say(textAt(data, "content") ?? "");
}

const OWN_NAMES = new Map(Object.entries({ view: "read", create: "write", rg: "grep" }));

function toolOf(data: unknown): string {
  const [name = "", server, tool] = ["toolName", "mcpServerName", "mcpToolName"].map((key) => textAt(data, key));
  return server && tool ? `${server}.${tool}` : (OWN_NAMES.get(name) ?? name);
}

function resultOf(data: unknown): CallResult {
  if (at(data, "success") === true) {
    const output = (textAt(data, "result.content") ?? "").replace(/\n<shellId: \S+ completed with exit code \d+>$/, "");
    return commandResult(output, numberAt(data, "shellExecution.exitCode"));
  }
  const error = (textAt(data, "error.message") ?? "failed").replace(/^MCP server '[^']*': /, "");
  return { error, refused: at(data, "error.code") === "denied" };
}
