import type { SkillRules } from "../probe/skill.ts";
import type { McpServer } from "../schema.ts";
import type { StreamState } from "./stream-state.ts";

/** The parts that are specific to one agent CLI. Paths start at the trial's fresh HOME. */
export interface Adapter {
  package: string;
  bin: string;
  /** Whether its stream states a cost. */
  statesCost: boolean;
  /** Whether this usage, of a resumed session, counts from when the session began. */
  hasRunningTotal?(stream: StreamState): boolean;
  instructionsFile: string;
  /** Whether `@path` in that file loads another. */
  readsImports?: boolean;
  skills: SkillRules & { dir: string };
  /** Its tested release cannot use an MCP server that refuses the `initialize` handshake. */
  olderMcpOnly?: boolean;
  /** The variable that holds the provider's key. */
  keyOf(model: string): string | undefined;
  /** Why it could not use this model, a sentence for each cause. */
  refuse?(model: string): string[];
  /** How to start it. The prompt goes to its standard input. */
  start(setup: CliSettings): { args: string[]; env: Record<string, string>; files: Record<string, string> };
  /** Whether an event is one that only this CLI prints, which is how saved streams are told apart. */
  prints(event: unknown): boolean;
  /** Handles one line of its standard output, parsed. */
  read(event: unknown, stream: StreamState): void;
  /** Handles one line of its standard error. */
  readError?(line: string, stream: StreamState): void;
  /** For what its stream leaves out and its own session log has. Each line is read after the run, parsed. */
  log?: { glob: string; reader(stream: StreamState): (entry: unknown) => void };
}

export interface CliSettings {
  model: string;
  baseUrl?: string;
  args: string[];
  home: string;
  /** Continue the only session in its HOME. */
  resume?: boolean;
  mcp: Record<string, McpServer>;
  /** Claude Code plugins: their folders, their MCP servers, and the servers that the workspace's .mcp.json names. */
  plugins?: { dirs: string[]; servers: string[]; workspaceServers: string[] };
  /** The treatment's env and secrets, which override those that `start` gives. */
  env: Record<string, string>;
}
