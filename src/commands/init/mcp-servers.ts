import { posix } from "node:path";
import JSON5 from "json5";
import { parse as parseToml } from "smol-toml";
import * as z from "zod";
import type { McpServer } from "../../agents/schema.ts";
import { mapValues } from "../../lib/collections.ts";

/** Reads a file, or gives nothing and leaves a note where it cannot be used. */
export type Reader = <T>(path: string, parse: (text: string) => T) => T | undefined;

/** The program of a package that is built on an MCP library. */
export interface PackageServer {
  name: string;
  file: string;
}

export interface Server {
  name: string;
  /** The file that it was found in. */
  from: string;
  spec: McpServer;
  /** Whether it runs this repository's own code. */
  local: boolean;
}

/** The MCP servers in the agents' and editors' own configuration files, or else the package itself, if it is one. */
export function findServers(read: Reader, files: Set<string>, own: PackageServer | undefined): Server[] {
  const found = CONFIGURATIONS.flatMap((from) => {
    const entries = read(from, (text) => {
      const all = configurationSchema.parse(from.endsWith(".toml") ? parseToml(text) : JSON5.parse(text));
      return Object.entries({ ...all.mcpServers, ...all.servers, ...all.mcp, ...all.mcp_servers });
    });
    return (entries ?? []).flatMap(([name, entry]) => serverOf(name, from, entry, files));
  });
  if (own && !found.some(({ local }) => local)) {
    const spec = { command: "node", args: [inSource(own.file)], env: {} };
    found.push({ name: nameOf(own.name), from: "package.json", spec, local: true });
  }
  return [...new Map(found.toReversed().map((server) => [server.name, server])).values()].reverse();
}

/** The variables that these servers take from the job. */
export function secretsIn(servers: Server[]): string[] {
  const names = JSON.stringify(servers.map(({ spec }) => spec)).match(/(?<=\$\{)\w+(?=\})/g) ?? [];
  return [...new Set(names)].filter((name) => name !== "BENCHGATE_SOURCE");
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

function serverOf(written: string, from: string, entry: z.output<typeof entrySchema>, files: Set<string>): Server[] {
  if (entry.disabled || !entry.enabled) return [];
  const name = nameOf(written);
  const url = entry.httpUrl ?? entry.url;
  if (url !== undefined) {
    const bearer = entry.bearer_token_env_var && { Authorization: `Bearer \${${entry.bearer_token_env_var}}` };
    const headers = withoutSecrets({ ...entry.headers, ...entry.http_headers, ...bearer }, `${name}_`);
    return [{ name, from, spec: { url: withVariables(url), headers }, local: false }];
  }
  // A server starts in the workspace, so the repository's own files need their full paths. A build may make them.
  const isOwn = (word: string): boolean =>
    files.has(word) || /^(\.\/|(dist|build|out|lib)\/.+\.[cm]?js$)/.test(word) || word === ".";
  const words = [entry.command, entry.args].flat().map((word) => withVariables(isOwn(word) ? inSource(word) : word));
  const [command, ...args] = words;
  if (command === undefined) return [];
  const env = withoutSecrets({ ...entry.env, ...entry.environment }, "");
  return [{ name, from, spec: { command, args, env }, local: words.join().includes("${BENCHGATE_SOURCE}") }];
}

/** Each tool has its own spelling of a variable, and of the repository's root. */
function withVariables(text: string): string {
  return text
    .replaceAll(
      /\$\{(workspaceFolder|extensionPath|CLAUDE_PLUGIN_ROOT|CLAUDE_PROJECT_DIR)(:-\.)?\}/g,
      "${BENCHGATE_SOURCE}",
    )
    .replaceAll(/\$\{\w+:-([^}]*)\}/g, "$1")
    .replaceAll(/\$?\{(?:env|input):([\w.-]+)\}/g, (_, name: string) => variableFor(name))
    .replaceAll(/\$([A-Z_][A-Z\d_]*)/g, "$${$1}");
}

/** A key that is written out in a configuration file must not be copied into the suite. */
function withoutSecrets(values: Record<string, string>, prefix: string): Record<string, string> {
  return mapValues(values, (written, key) => {
    const value = withVariables(written);
    if (value.includes("${") || !/key|token|secret|password|auth|credential/i.test(key)) return value;
    return (/^Bearer /.exec(value)?.[0] ?? "") + variableFor(prefix + key);
  });
}

function variableFor(name: string): string {
  return `\${${name.toUpperCase().replaceAll(/\W/g, "_")}}`;
}

function inSource(path: string): string {
  return posix.join("${BENCHGATE_SOURCE}", path);
}

function nameOf(written: string): string {
  return written.replaceAll(/[^\w-]+/g, "-");
}
