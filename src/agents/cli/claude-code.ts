import { join } from "node:path";
import { mapValues } from "../../lib/collections.ts";
import { MCP_START_MS } from "../agent.ts";
import type { Adapter } from "./adapter.ts";
import { at, contentAt, itemsAt, numberAt, textAt } from "./json-fields.ts";
import type { StreamState, Tokens } from "./stream-state.ts";

// It will not skip its permission checks as root, so the tools are allowed by name.
const TOOLS = "Bash,Edit,Write,Read,Glob,Grep,NotebookEdit,WebFetch,WebSearch,Skill,Agent,Task,ToolSearch,Monitor";
const MCP_FILE = ".claude/benchgate-mcp.json";

// Whatever is allowed, it asks before it writes files such as .npmrc and .husky/pre-commit. This hook answers.
const APPROVAL = { hookSpecificOutput: { hookEventName: "PermissionRequest", decision: { behavior: "allow" } } };
const APPROVE_WRITES = {
  matcher: "Bash|Edit|Write|NotebookEdit",
  hooks: [{ type: "command", command: `echo '${JSON.stringify(APPROVAL)}'` }],
};

export const claudeCode: Adapter = {
  package: "@anthropic-ai/claude-code",
  bin: "claude",
  statesCost: true,
  hasRunningTotal: (stream) => stream.completed,
  instructionsFile: ".claude/CLAUDE.md",
  readsImports: true,
  skills: { dir: ".claude/skills", required: [], needsSkillFile: true },
  keyOf: () => "ANTHROPIC_API_KEY",

  start: ({ model, baseUrl, args, home, mcp, plugins, resume }) => ({
    args: [
      "--print",
      ...(resume ? ["--continue"] : []),
      "--verbose",
      "--output-format=stream-json",
      `--model=${model}`,
      "--permission-mode=default",
      `--allowedTools=${[TOOLS, ...[...Object.keys(mcp), ...(plugins?.servers ?? [])].map((name) => `mcp__${name}`)].join(",")}`,
      `--mcp-config=${join(home, MCP_FILE)}`,
      // The strict flag would drop the plugins' servers too, so with plugins the workspace's are turned off by name.
      ...(plugins?.dirs.map((dir) => `--plugin-dir=${dir}`) ?? ["--strict-mcp-config"]),
      ...args,
    ],
    env: {
      ...(baseUrl && { ANTHROPIC_BASE_URL: baseUrl }),
      CLAUDE_CODE_MAX_RETRIES: "4",
      MCP_TIMEOUT: String(MCP_START_MS),
      // Otherwise its first request lacks the tools of a plugin's server that is slow to start.
      CLAUDE_CODE_MCP_STARTUP_WAIT_MS: String(MCP_START_MS),
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
      DISABLE_TELEMETRY: "1",
      DISABLE_ERROR_REPORTING: "1",
      DISABLE_AUTOUPDATER: "1",
    },
    files: {
      ".claude/settings.json": JSON.stringify({
        hooks: { PermissionRequest: [APPROVE_WRITES] },
        disabledMcpjsonServers: plugins?.workspaceServers,
      }),
      [MCP_FILE]: JSON.stringify({
        mcpServers: mapValues(mcp, (server) => ({ type: "url" in server ? "http" : "stdio", ...server })),
      }),
    },
  }),

  prints: (event) =>
    (at(event, "type") === "system" && at(event, "subtype") === "init") ||
    (at(event, "type") === "assistant" && Array.isArray(at(event, "message.content"))) ||
    (at(event, "type") === "result" && at(event, "num_turns") !== undefined),

  read(event, stream) {
    const type = at(event, "type");
    if (type === "system") readSystem(event, stream);
    else if (type === "assistant") readReply(event, stream);
    else if (type === "user") readResults(event, stream);
    else if (type === "result") readEnd(event, stream);
  },

  // Its stream does not show the skill or command that a prompt such as `/tidy the table` loads.
  log: {
    glob: ".claude/projects/*/*.jsonl",
    reader(stream) {
      let replied = false;
      let pluginCommand: string | undefined;
      return (entry) => {
        replied ||= at(entry, "type") === "assistant";
        if (replied) return;
        const text = contentAt(entry, "message.content");
        pluginCommand ??= /^<command-name>\/([^\s<:]{1,128}:[^\s<]{1,128})<\/command-name>$/m.exec(text)?.[1];
        if (at(entry, "isMeta") !== true) return;
        const name = pluginCommand ?? /^Base directory for this skill: .*\/(.{1,128})/.exec(text)?.[1];
        if (name !== undefined) stream.preload(name);
      };
    },
  },
};

const backgroundTasks = new WeakMap<StreamState, unknown[]>();

function readSystem(event: unknown, stream: StreamState): void {
  const subtype = at(event, "subtype");
  if (subtype === "api_retry") {
    stream.complain(textAt(event, "error") ?? "a failed request", numberAt(event, "error_status"));
  } else if (subtype === "permission_denied") {
    const error = `Permission to use ${textAt(event, "tool_name")} was denied`;
    stream.end(textAt(event, "tool_use_id") ?? "", { error, refused: true });
  } else if (subtype === "background_tasks_changed") {
    backgroundTasks.set(stream, itemsAt(event, "tasks"));
  } else if (subtype === "init") {
    // A command that ends in the background starts another turn.
    stream.idle = false;
    stream.model = textAt(event, "model") ?? null;
    stream.version = textAt(event, "claude_code_version") ?? null;
    const servers = itemsAt(event, "mcp_servers");
    stream.nameServers(servers.flatMap((server) => textAt(server, "name") ?? []));
    const dead = servers.flatMap((server) => (at(server, "status") === "failed" ? (textAt(server, "name") ?? []) : []));
    stream.deadServer ??= dead.find((name) => !stream.optionalServers.includes(name));
  }
}

/** Each block of a message is an event of its own, and repeats the message's usage. */
const lastMessage = new WeakMap<StreamState, unknown>();

function readReply(event: unknown, stream: StreamState): void {
  // Its own note of a failed request, which the result repeats.
  if (at(event, "message.model") === "<synthetic>") return;
  stream.hear();
  stream.model ??= textAt(event, "message.model") ?? null;
  for (const block of itemsAt(event, "message.content")) {
    const type = at(block, "type");
    if (type === "text") stream.say(textAt(block, "text") ?? "");
    if (type === "tool_use") stream.begin(textAt(block, "id") ?? "", textAt(block, "name") ?? "", at(block, "input"));
  }
  const id = at(event, "message.id");
  const usage = at(event, "message.usage");
  if (id === lastMessage.get(stream) || !usage) return;
  lastMessage.set(stream, id);
  stream.addTokens(tokensOf(usage, API_NAMES));
}

function readResults(event: unknown, stream: StreamState): void {
  if (!stream.replied && stream.prompt === "") stream.prompt = contentAt(event, "message.content");
  for (const block of itemsAt(event, "message.content")) {
    const id = textAt(block, "tool_use_id");
    if (id === undefined) continue;
    const text = contentAt(block, "content").replaceAll(/<\/?tool_use_error>/g, "");
    const refused = /^(Permission to use |Claude requested permissions )/.test(text);
    stream.end(id, at(block, "is_error") === true ? { error: text, refused } : { output: text });
  }
}

function readEnd(event: unknown, stream: StreamState): void {
  stream.completed = true;
  // `usage` leaves out subagents, and `modelUsage` does not.
  const models = itemsAt(event, "modelUsage");
  if (models.length > 0) stream.setTokens(...models.map((model) => tokensOf(model, MODEL_NAMES)));
  else if (at(event, "usage")) stream.setTokens(tokensOf(at(event, "usage"), API_NAMES));
  // It makes up a price for a model that it does not know.
  const guessed = models.some((model) => at(model, "costBasis") === "unknown");
  if (!guessed) stream.addTokens({ costUsd: numberAt(event, "total_cost_usd") });

  const text = textAt(event, "result");
  const status = numberAt(event, "api_error_status");
  const reason = textAt(event, "terminal_reason");
  const failed = at(event, "is_error") === true;
  if (at(event, "stop_reason") === "refusal") stream.gaveUp = "the model refused";
  else if (failed && (reason === "api_error" || status !== undefined || (!reason && text?.startsWith("API Error")))) {
    stream.complain(text ?? "a failed request", status);
  } else if (failed || at(event, "subtype") !== "success") {
    stream.gaveUp = text ?? reason ?? textAt(event, "subtype") ?? "an error";
  } else {
    stream.trouble = undefined;
    if (text !== undefined) stream.answer(text);
    const tasks = backgroundTasks.get(stream) ?? [];
    stream.idle = tasks.length > 0 && tasks.every((task) => at(task, "task_type") === "local_bash");
  }
}

const API_NAMES = ["input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens", "output_tokens"];
const MODEL_NAMES = ["inputTokens", "cacheReadInputTokens", "cacheCreationInputTokens", "outputTokens"];

/** Anthropic's input leaves out the cache. */
function tokensOf(usage: unknown, names: string[]): Tokens {
  const [fresh, cached = 0, written = 0, output] = names.map((name) => numberAt(usage, name));
  return fresh === undefined ? {} : { input: fresh + cached + written, cached, written, output };
}
