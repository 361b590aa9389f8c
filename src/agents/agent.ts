import type { Shell } from "../lib/process/finished.ts";
import type { AgentSpec, McpServer } from "./schema.ts";
import type { Trajectory } from "./trajectory/model.ts";
import type { Prices } from "./trajectory/schema.ts";

/** How long an MCP server may take to start, for the probe and for every agent alike. */
export const MCP_START_MS = 60_000;

/** The parts of a treatment that concern its agent. */
export interface Offer<Spec extends AgentSpec = AgentSpec> {
  spec: Spec;
  instructions?: string;
  skills: string[];
  mcp: Record<string, McpServer>;
}

/** An offer for one arm. Paths are absolute. */
export interface AgentOptions<Spec extends AgentSpec = AgentSpec> extends Offer<Spec> {
  source: string;
  /** The treatment's `env` and secrets. */
  env: Record<string, string>;
  prices?: Prices;
  cacheDir: string;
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
  /** Folders that the sandbox must let it read, such as its own installation. */
  readable: string[];
  /** The treatment's skills, by the names that trajectories and rubrics use. */
  skills: string[];
  /** The MCP servers' tools, as `server.tool`, once `probe` has run. */
  tools: string[];
  /** Why the treatment would not load, a sentence for each cause. It asks no model, so it costs nothing. */
  probe(site: AgentSite): Promise<string[]>;
  /** Whether all that `probe` found was a server's 429 or 5xx, which is no proof against the treatment. */
  metOutage(): boolean;
  /** Throws `InputError` for what no retry can mend: a bad key, an unknown model, an empty balance. */
  run(site: AgentSite, job: AgentJob): Promise<AgentRun>;
}

/** A fresh workspace and HOME. The paths are the same inside and outside the sandbox. */
export interface AgentSite {
  workspace: string;
  home: string;
  shell: Shell;
  /** The arguments that start a long-lived program as `shell` would, for clients that spawn their own. */
  launch(command: readonly [string, ...string[]], env?: Record<string, string>): Launch;
  signal: AbortSignal;
}

export interface Launch {
  command: string;
  args: string[];
  env: Record<string, string>;
  cwd: string;
}

export interface AgentJob {
  task: string;
  prompt: string;
  index: number;
  seed: number;
  timeoutMs: number;
  /** `BENCHGATE_REPORT`. */
  reportPath: string;
}

export interface AgentRun {
  /** `finished`: the rubric decides. `fail`: it crashed, refused or ran out. `error`: not the agent's doing. */
  ending: "finished" | "fail" | "error";
  cause?: string;
  throttled?: boolean;
  /** Something that the user should mend, which does not decide the trial: a report that could not be read. */
  warning?: string;
  trajectory: Trajectory;
}
