import { split } from "shlex";
import { stringify } from "smol-toml";
import { mapValues } from "../../lib/collections.ts";
import { MCP_START_MS } from "../agent.ts";
import type { Adapter, CliSettings } from "./adapter.ts";
import { at, contentAt, itemsAt, numberAt, textAt } from "./json-fields.ts";
import { type StreamState, type Tokens, commandResult } from "./stream-state.ts";

const KEY = "OPENAI_API_KEY";

/** What the other CLIs let an MCP server inherit, and Codex passes on only by name. */
const INHERITED = [
  "BENCHGATE_TASK",
  "BENCHGATE_TRIAL",
  "BENCHGATE_SEED",
  "NODE_EXTRA_CA_CERTS",
  "SSL_CERT_FILE",
  "SSL_CERT_DIR",
  ...["HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY"].flatMap((name) => [name, name.toLowerCase()]),
];

export const codex: Adapter = {
  package: "@openai/codex",
  bin: "codex",
  statesCost: false,
  hasRunningTotal: () => true,
  instructionsFile: ".codex/AGENTS.md",
  skills: {
    dir: ".agents/skills",
    required: ["description"],
    plainUtf8: true,
    longestName: 64,
    yaml: { forgives: /:\s|^[[{@`!]/, uniqueKeys: ["name", "description", "metadata"] },
  },
  keyOf: () => KEY,

  start: (setup) => ({
    args: [
      "exec",
      "--json",
      "--skip-git-repo-check",
      `--model=${setup.model}`,
      ...setup.args,
      ...(setup.resume ? ["resume", "--last"] : []),
      "-",
    ],
    env: {},
    files: { ".codex/config.toml": stringify(configOf(setup)) },
  }),

  prints: (event) => /^(thread\.started|(turn|item)\.\w+)$/.test(textAt(event, "type") ?? ""),

  read(event, stream) {
    const type = at(event, "type");
    if (type === "item.started" || type === "item.completed") {
      readItem(at(event, "item"), type === "item.completed", stream);
    } else if (type === "turn.completed") {
      stream.completed = true;
      stream.trouble = undefined;
      stream.setTokens(tokensOf(at(event, "usage")));
    } else if (type === "error" || type === "turn.failed") {
      const message = textAt(event, "message") ?? textAt(event, "error.message") ?? "a failed request";
      const status = /status:? (\d{3})\b/.exec(message)?.[1];
      stream.complain(message, status === undefined ? undefined : Number(status));
    }
  },

  readError(line, stream) {
    stream.deadServer ??= /required MCP servers failed to initialize: ([\w-]+)/.exec(line)?.[1];
  },

  // Its stream lacks an error's code and the skills that the prompt names.
  log: {
    glob: ".codex/sessions/*/*/*/*.jsonl",
    reader: (stream) => (entry) => {
      const given = at(entry, "payload.role") === "user" ? contentAt(entry, "payload.content") : "";
      const skill = /^<skill>\n<name>.*\n<path>.*\/(.{1,128})\/SKILL\.md</.exec(given)?.[1];
      if (skill !== undefined) stream.preload(skill);
      const code = textAt(entry, "payload.error.codex_error_info");
      // A refusal's text varies by provider, so only its code identifies it.
      if (code?.includes("_policy") && stream.trouble) stream.complain(`${stream.trouble.message} (${code})`);
    },
  },
};

function configOf({ baseUrl = "https://api.openai.com/v1", mcp, env }: CliSettings): object {
  return {
    model_provider: "benchgate",
    model_providers: {
      benchgate: {
        name: "benchgate",
        base_url: baseUrl,
        wire_api: "responses",
        ...(KEY in env && { env_key: KEY }),
        request_max_retries: 1,
        stream_max_retries: 2,
      },
    },
    approval_policy: "never",
    // Its own sandbox cannot start inside ours, and leaves what it blocks out of the stream.
    sandbox_mode: "danger-full-access",
    // A login shell would reset PATH.
    allow_login_shell: false,
    check_for_update_on_startup: false,
    analytics: { enabled: false },
    feedback: { enabled: false },
    features: { plugins: false, apps: false },
    mcp_servers: mapValues(mcp, (server) => ({
      ...("url" in server ? { url: server.url, http_headers: server.headers } : { ...server, env_vars: INHERITED }),
      required: true,
      startup_timeout_sec: MCP_START_MS / 1000,
    })),
  };
}

function readItem(item: unknown, completed: boolean, stream: StreamState): void {
  const id = textAt(item, "id") ?? "";
  const type = textAt(item, "type") ?? "error";
  const status = at(item, "status");
  const failed = status === "failed" || status === "declined";
  const call = (callId: string, name: string, input: unknown, text: string): void => {
    stream.begin(callId, name, input);
    const result = failed ? { error: text || "failed", refused: status === "declined" } : { output: text };
    if (completed) stream.end(callId, result);
  };

  if (type === "reasoning") stream.hear();
  else if (type === "agent_message") {
    if (completed) stream.say(textAt(item, "text") ?? "");
  } else if (type === "command_execution") {
    const output = textAt(item, "aggregated_output") ?? "";
    const { error = output } = commandResult(output, numberAt(item, "exit_code"));
    call(id, type, { command: unwrap(textAt(item, "command") ?? "") }, error);
  } else if (type === "mcp_tool_call") {
    const text = textAt(item, "error.message") ?? contentAt(item, "result.content");
    call(id, `${textAt(item, "server")}.${textAt(item, "tool")}`, at(item, "arguments"), text);
  } else if (type === "file_change") {
    for (const [index, change] of itemsAt(item, "changes").entries()) {
      call(`${id}/${index}`, at(change, "kind") === "add" ? "write" : "edit", { path: at(change, "path") }, "");
    }
  } else if (type === "web_search" || type === "todo_list" || type === "collab_tool_call") {
    const input = { query: at(item, "query"), items: at(item, "items"), prompt: at(item, "prompt") };
    call(id, textAt(item, "tool") ?? type, input, "");
  }
}

/** `/bin/bash -c 'npm test'` is `npm test`. */
function unwrap(command: string): string {
  if (command.length > 100_000 || !/^\S*sh -l?c /.test(command)) return command;
  try {
    const words = split(command);
    return (words.length === 3 && words[2]) || command;
  } catch {
    return command;
  }
}

function tokensOf(usage: unknown): Tokens {
  return {
    input: numberAt(usage, "input_tokens"),
    cached: numberAt(usage, "cached_input_tokens"),
    written: numberAt(usage, "cache_write_input_tokens"),
    output: numberAt(usage, "output_tokens"),
  };
}
