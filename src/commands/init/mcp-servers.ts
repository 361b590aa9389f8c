import { posix } from "node:path";
import JSON5 from "json5";
import { parse as parseToml } from "smol-toml";
import * as z from "zod";
import type { Plugin } from "../../agents/probe/plugin.ts";
import type { McpServer } from "../../agents/schema.ts";
import { mapValues } from "../../lib/collections.ts";
import { isObject } from "../../lib/input/json.ts";
import { variableFor, withoutSecrets } from "./server-secrets.ts";

/** Reads a file, or returns undefined and adds a note where it cannot be used. */
export type Reader = <T>(path: string, parse: (text: string) => T) => T | undefined;

export interface Server {
  name: string;
  /** The file or the plugin that it was found in. */
  from: string;
  spec: McpServer;
  /** Whether it runs this repository's own code. */
  local: boolean;
  /** The commands that make its program, where its own package says. */
  build?: string[];
}

/** The MCP servers in the agents' and editors' own configuration files. */
export function configuredServers(read: Reader, files: Set<string>): Server[] {
  return CONFIGURATIONS.flatMap(
    (from) =>
      read(from, (text) => {
        const data: unknown = from.endsWith(".toml") ? parseToml(text) : JSON5.parse(text);
        const all = configurationSchema.parse(data);
        // A plugin's file may list its servers with no key around them.
        const flat = from.endsWith("mcp.json") && Object.values(all).every((each) => each === undefined) ? data : {};
        const entries = { ...flatEntries(flat), ...all.mcpServers, ...all.servers, ...all.mcp, ...all.mcp_servers };
        return Object.entries(entries).flatMap(([name, entry]) => serverOf(name, entry, { from, root: ".", files }));
      }) ?? [],
  );
}

export function serversOfPlugin({ path, name: plugin, servers }: Plugin, files: Set<string>): Server[] {
  const origin = { from: `the plugin ${plugin}`, root: path, files };
  return Object.entries(flatEntries(servers)).flatMap(([name, entry]) => serverOf(name, entry, origin));
}

/** It becomes part of tool names. */
export function serverName(written: string): string {
  return written.replaceAll(/[^\w-]+/g, "-").replaceAll(/^[-_]+|-+$/g, "") || "server";
}

export function inSource(path: string): string {
  return posix.join("${BENCHGATE_SOURCE}", path);
}

const CONFIGURATIONS = [
  ".mcp.json",
  "mcp.json",
  ".cursor/mcp.json",
  ".vscode/mcp.json",
  ".gemini/settings.json",
  "gemini-extension.json",
  "opencode.json",
  "opencode.jsonc",
  ".codex/config.toml",
];

const valuesSchema = z.record(z.string(), z.coerce.string()).optional();
const entrySchema = z.object({
  command: z.union([z.string(), z.array(z.string())]).default([]),
  args: z.array(z.coerce.string()).default([]),
  env: valuesSchema,
  environment: valuesSchema,
  url: z.string().optional(),
  httpUrl: z.string().optional(),
  headers: valuesSchema,
  http_headers: valuesSchema,
  bearer_token_env_var: z.string().optional(),
  enabled: z.boolean().default(true),
  disabled: z.boolean().default(false),
});
const entriesSchema = z.record(z.string(), entrySchema).optional();
const configurationSchema = z.object({
  mcpServers: entriesSchema,
  servers: entriesSchema,
  // Gemini CLI keeps settings under this key, and OpenCode its servers.
  mcp: entriesSchema.catch(undefined),
  mcp_servers: entriesSchema,
});

type Entry = z.output<typeof entrySchema>;

function flatEntries(data: unknown): Record<string, Entry> {
  const entries = Object.entries(isObject(data) ? data : {}).map(([name, entry]) => [
    name,
    entrySchema.safeParse(entry).data,
  ]);
  return Object.fromEntries(entries.filter(([, entry]) => entry));
}

interface Origin {
  from: string;
  /** Where its relative paths start. */
  root: string;
  files: Set<string>;
}

function serverOf(written: string, entry: Entry, { from, root, files }: Origin): Server[] {
  if (entry.disabled || !entry.enabled) return [];
  const name = serverName(written);
  const fill = (text: string): string => withVariables(text, root);
  const url = entry.httpUrl ?? entry.url;
  if (url !== undefined) {
    const bearer = entry.bearer_token_env_var && { Authorization: `Bearer \${${entry.bearer_token_env_var}}` };
    const headers = mapValues({ ...entry.headers, ...entry.http_headers, ...bearer }, fill);
    return url === "" ? [] : [{ name, from, spec: withoutSecrets(name, { url: fill(url), headers }), local: false }];
  }
  // A server starts in the workspace, so the repository's own files need their full paths. A build may make them.
  const isOwn = (word: string): boolean =>
    files.has(posix.join(root, word)) || /^(\.\/|(dist|build|out|lib)\/.+\.[cm]?js$)/.test(word) || word === ".";
  const words = [entry.command, entry.args]
    .flat()
    .map((word) => fill(isOwn(word) ? inSource(posix.join(root, word)) : word));
  const [command, ...args] = words;
  if (command === undefined) return [];
  const spec = withoutSecrets(name, { command, args, env: mapValues({ ...entry.env, ...entry.environment }, fill) });
  return [{ name, from, spec, local: words.join().includes("${BENCHGATE_SOURCE}") }];
}

/** Each tool has its own spelling of a variable, of the repository's root and of a slash. */
function withVariables(text: string, root: string): string {
  return text
    .replaceAll(/\$\{(\/|pathSeparator)\}/g, "/")
    .replaceAll(/\$\{(extensionPath|CLAUDE_PLUGIN_ROOT)(:-\.)?\}/g, () => inSource(root))
    .replaceAll(/\$\{(workspaceFolder|workspaceRoot|workspacePath|CLAUDE_PROJECT_DIR)(:-\.)?\}/g, () => inSource("."))
    .replaceAll(/\$\{\w+:-([^}]*)\}/g, "$1")
    .replaceAll(/\$?\{(?:env:|input:|user_config\.)([\w.-]+)\}/g, (_, name: string) => variableFor(name))
    .replaceAll(/\$([A-Z_][A-Z\d_]*)/g, "$${$1}");
}
