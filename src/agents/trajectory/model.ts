import type * as z from "zod";
import type { frictionSchema } from "./schema.ts";

/** What an agent did in one trial, in the same terms for every agent. */
export interface Trajectory {
  agent: { name: string; version: string | null };
  model: string | null;
  prompt: string;
  /** In order. Null where the agent does not tell, which differs from having done nothing. */
  events: TrajectoryEvent[] | null;
  /** The last turn's. */
  answer: string;
  /** The turns after the first. Unset for a single prompt, and empty for a chat of one turn. See `turns.ts`. */
  turns?: LaterTurn[];
  usage: Usage;
  /** The agent's own word that it handed over to a person. */
  fallback: boolean | null;
}

/** A message of the user's, what the agent then did, and its reply. */
export type Turn = Pick<Trajectory, "prompt" | "events" | "answer">;

export interface LaterTurn {
  /** The agent's reply that the user is responding to. */
  previousAnswer: string;
  prompt: string;
  /** Where this turn starts in `events`. */
  firstEvent: number;
}

export type TrajectoryEvent = { kind: "message"; text: string } | ToolCall;

/** A step is one tool call. */
export interface ToolCall {
  kind: "call";
  /** The same across agents: `bash`, `read`, `write`, `edit`, `skill`, …, and `server.tool` for MCP. */
  tool: string;
  input: unknown;
  output?: string;
  /** Set where the call failed. */
  error?: string;
  /** The agent's own permission rules turned it down. */
  refused?: boolean;
  /** The skills that this call loaded. */
  skills?: string[];
}

/** Null is unknown. */
export interface Usage {
  /** Includes `cachedTokens`. */
  inputTokens: number | null;
  cachedTokens: number | null;
  outputTokens: number | null;
  costUsd: number | null;
  /** What it would have cost with no prompt cache, whose warmth depends on the order of trials. */
  uncachedCostUsd: number | null;
}

export type Friction = z.output<typeof frictionSchema>;
