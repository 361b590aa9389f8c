import { join } from "node:path";
import { isObject } from "../../lib/input/json.ts";
import { MEGABYTE, decodeText } from "../../lib/input/text.ts";
import type { Environment } from "../../lib/process/environment.ts";
import type { AgentOptions } from "../agent.ts";
import { pluginServerName } from "../probe/plugin-servers.ts";
import type { CliSettings } from "./adapter.ts";
import { at, parseLine } from "./json-fields.ts";

/** Plugins are loaded in place from the arm's source, so they can use what its `build` installed. */
export function pluginSettings({ source, plugins }: AgentOptions, environment: Environment): CliSettings["plugins"] {
  if (plugins.length === 0) return undefined;
  const file = environment.readFile("workspace", ".mcp.json", MEGABYTE);
  const own = "bytes" in file ? at(parseLine(decodeText(file.bytes)), "mcpServers") : undefined;
  return {
    dirs: plugins.map(({ path }) => environment.pathOf(join(source, path))),
    servers: plugins.flatMap((plugin) => Object.keys(plugin.servers).map((name) => pluginServerName(plugin, name))),
    workspaceServers: isObject(own) ? Object.keys(own) : [],
  };
}
