import { isObject } from "../../lib/input/json.ts";

/** Each shared name, with what the agents call it, in lower case. */
const SYNONYMS: Record<string, string[]> = {
  bash: ["shell", "command_execution", "exec_command", "run_shell_command", "execute_bash", "bash_command"],
  read: ["read_file", "read_many_files"],
  write: ["write_file"],
  edit: ["multiedit", "notebookedit", "replace", "apply_patch", "patch"],
  glob: [],
  grep: ["grep_search", "search_file_content"],
  list: ["ls", "list_directory"],
  fetch: ["webfetch", "web_fetch"],
  search: ["websearch", "web_search", "google_web_search"],
  skill: ["activate_skill"],
  todo: ["todowrite", "todo_list", "write_todos", "update_plan"],
  agent: ["task", "invoke_agent", "spawn_agent"],
};

const SHARED = new Map(
  Object.entries(SYNONYMS).flatMap(([shared, names]) => [shared, ...names].map((name) => [name, shared] as const)),
);

const FIELDS = new Map(Object.entries({ file_path: "path", filePath: "path", cmd: "command", skill: "name" }));

/** A call in the terms that rubrics use. `servers` are the MCP servers' names, which some agents run into the tool's. */
export function sharedCall(name: string, input: unknown, servers: string[] = []): { tool: string; input: unknown } {
  const tool = SHARED.get(name.toLowerCase());
  if (tool === undefined) return { tool: mcpName(name, servers) ?? name, input };
  if (!isObject(input)) return { tool, input };
  // A description is the model's own chatter, and would hide that two calls are the same.
  const fields = Object.entries(input).filter(([key]) => tool !== "bash" || key !== "description");
  return { tool, input: Object.fromEntries(fields.map(([key, value]) => [FIELDS.get(key) ?? key, value])) };
}

function mcpName(name: string, servers: string[]): string | undefined {
  for (const server of servers.toSorted((a, b) => b.length - a.length)) {
    const prefix = [`mcp__${server}__`, `mcp_${server}_`, `${server}_`].find((each) => name.startsWith(each));
    if (prefix !== undefined) return `${server}.${name.slice(prefix.length)}`;
  }
  const [, server, tool] = /^mcp__(.+?)__(.+)$/.exec(name) ?? /^mcp_([^_]+)_(.+)$/.exec(name) ?? [];
  return server === undefined ? undefined : `${server}.${tool}`;
}
