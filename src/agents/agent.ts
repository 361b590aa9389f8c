import type { Environment } from "../lib/process/environment.ts";
import type { Plugin } from "./probe/plugin.ts";
import type { AgentSpec, McpServer } from "./schema.ts";
import type { ToolCall, Trajectory } from "./trajectory/model.ts";
import type { Prices } from "./trajectory/schema.ts";

/** How long an MCP server may take to start, for the probe and for every agent alike. */
export const MCP_START_MS = 60_000;

/** `BENCHGATE_REPORT`, in the exchange folder. */
export const REPORT_FILE = "report.json";

/** By the agent's name, the release that the stored baseline ran. A CLI with no `version` keeps to it. */
export type AgentVersions = ReadonlyMap<string, string>;

/** The parts of a treatment that concern its agent, for one arm. Paths are absolute. */
export interface AgentOptions<Spec extends AgentSpec = AgentSpec> {
  spec: Spec;
  instructions?: string;
  skills: string[];
  plugins: Plugin[];
  mcp: Record<string, McpServer>;
  source: string;
  /** The treatment's `env`, its secrets and `BENCHGATE_SOURCE`. */
  env: Record<string, string>;
  prices?: Prices;
  cacheDir: string;
  storedVersions?: AgentVersions;
  signal: AbortSignal;
  onStatus: (text: string) => void;
}

/** An agent that is installed and set up for one arm. */
export interface Agent {
  name: string;
  version: string | null;
  model: string | null;
  /** Whether its trials will have a cost. Null where only a trial can tell. */
  knowsCost: boolean | null;
  /** The folder that it is installed in. */
  installation?: string;
  /** For a service: the port of its address, where that is on the loopback, and a hash of all that it is sent. */
  service?: { port?: number; request: string };
  /** The treatment's skills, by the names that trajectories and rubrics use. */
  skills: string[];
  /** The MCP servers' tools, as `server.tool`, once `probe` has run. */
  tools: string[];
  /** Why the treatment would not load, a sentence for each cause. It asks no model, so it costs nothing. */
  probe(environment: Environment): Promise<string[]>;
  /** Whether all that `probe` found was a server's 429 or 5xx, which is not evidence against the treatment. */
  metOutage(): boolean;
  /** Throws `InputError` for what no retry can fix: a bad key, an unknown model, an empty balance. */
  run(environment: Environment, job: AgentJob): Promise<AgentRun>;
}

export interface AgentJob {
  task: string;
  prompt: string;
  index: number;
  seed: number;
  timeoutMs: number;
  conversation: Conversation;
  /** The treatment's variables for this trial, with its own tokens for the gateway. */
  env?: Record<string, string>;
  /** In place of the treatment's servers, with their variables filled in. */
  mcp?: Record<string, McpServer>;
  /** The gateway's address, for a CLI that goes through it. */
  baseUrl?: string;
  /** Whether the calls so far decide the trial, so that an agent which can be stopped need not go on. */
  isDecided?: (calls: ToolCall[]) => boolean;
}

export interface Message {
  role: "user" | "assistant";
  content: string;
}

/** One object for all the turns of a trial. */
export interface Conversation {
  id: string;
  /** What was said before this turn's prompt. */
  earlier: Message[];
  /** The task has more than a single prompt. */
  hasTurns: boolean;
}

export function messagesOf({ conversation, prompt }: AgentJob): Message[] {
  return [...conversation.earlier, { role: "user", content: prompt }];
}

export interface AgentRun {
  /** `finished`: the rubric decides. `fail`: it crashed, refused or ran out. `error`: not the agent's fault. */
  ending: "finished" | "fail" | "error";
  cause?: string;
  throttled?: boolean;
  /** It reported its steps in a form that could not be read, which differs from reporting none. */
  stepsUnreadable?: boolean;
  /** Something that the user should fix, which does not decide the trial: a report that could not be read. */
  warning?: string;
  trajectory: Trajectory;
}
