import { join } from "node:path";
import * as z from "zod";
import { known, mapValues } from "../../lib/collections.ts";
import type { Environment } from "../../lib/process/environment.ts";
import type { AgentOptions } from "../agent.ts";
import type { McpServer } from "../schema.ts";
import type { ServerAnswer } from "./mcp.ts";
import type { Plugin } from "./plugin.ts";

const texts = z.record(z.string(), z.string()).default({});

/** The forms that the probe can start. Others, such as SSE or a `headersHelper`, are left to the trials. */
const probedSchema = z.union([
  z.object({ command: z.string(), args: z.array(z.string()).default([]), env: texts }),
  z.object({
    type: z.enum(["http", "streamable-http"]),
    url: z.string(),
    headers: texts,
    headersHelper: z.never().optional(),
  }),
]);

/** What Claude Code calls a plugin's server in the names of its tools. */
export function pluginServerName(plugin: Plugin, server: string): string {
  return `plugin_${safeName(plugin.name)}_${safeName(server)}`;
}

/** Starts each of a plugin's MCP servers as Claude Code would, and lists its tools. */
export async function askPluginServers(
  plugin: Plugin,
  { source, env }: Pick<AgentOptions, "source" | "env">,
  environment: Environment,
): Promise<ServerAnswer[]> {
  const { askServer } = await import("./mcp.ts");
  const data = `.claude/plugins/data/${safeName(plugin.name)}-inline`;
  await environment.writeFile("home", join(data, ".keep"), "");
  const variables = {
    ...env,
    HOME: environment.paths.home,
    CLAUDE_PLUGIN_ROOT: environment.pathOf(join(source, plugin.path)),
    CLAUDE_PLUGIN_DATA: join(environment.paths.home, data),
    CLAUDE_PROJECT_DIR: environment.paths.workspace,
  };
  const ask = async ([name, written]: [string, unknown]): Promise<ServerAnswer | undefined> => {
    const { data: parsed } = probedSchema.safeParse(written);
    if (!parsed || JSON.stringify(parsed).includes("${user_config.")) return undefined;
    const server = expandServer(parsed, variables);
    const answer = await askServer(name, server, environment);
    if (answer.status === 401 && "url" in server && Object.keys(server.headers).length === 0)
      return { tools: [], needsSignIn: `plugin:${plugin.name}:${name}` };
    return {
      tools: answer.tools.map((tool) => pluginServerName(plugin, name) + tool.slice(name.length)),
      problem: answer.problem?.replace(/^The/, () => `In the plugin \`${plugin.name}\`, the`),
      outage: answer.outage,
    };
  };
  return known(await Promise.all(Object.entries(plugin.servers).map(ask)));
}

/** Claude Code fills in `${NAME}` and `${NAME:-default}`, and leaves one that is not set as it is. */
function expandServer(server: McpServer, variables: Record<string, string>): McpServer {
  const fill = (text: string): string =>
    text.replaceAll(/\$\{(\w+)(?::-([^}]*))?\}/g, (whole, name: string, fallback?: string) =>
      Object.hasOwn(variables, name) ? variables[name]! : (fallback ?? whole),
    );
  if ("url" in server) return { url: fill(server.url), headers: mapValues(server.headers, fill) };
  const env = { ...variables, ...mapValues(server.env, fill) };
  return { command: fill(server.command), args: server.args.map(fill), env };
}

function safeName(name: string): string {
  return name.replaceAll(/[^\w-]/g, "_");
}
