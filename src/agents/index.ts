import { InputError } from "../input/errors.ts";
import type { Agent, AgentOptions } from "./agent.ts";
import { commandAgent } from "./command.ts";
import type { AgentSpec, McpServer } from "./schema.ts";

export async function createAgent(options: AgentOptions): Promise<Agent> {
  const { spec } = options;
  if ("command" in spec) return commandAgent({ ...options, spec });
  throw new InputError(`the agent ${spec.use} is not available yet.`);
}

/** What this treatment asks for and its agent cannot do, a sentence each. */
export function checkAgent(_treatment: {
  agent: AgentSpec;
  instructions?: string;
  skills: string[];
  mcp: Record<string, McpServer>;
}): string[] {
  return [];
}

/** The keys that the agent needs, whether or not the treatment lists them. */
export function defaultSecrets(_spec: AgentSpec): string[] {
  return [];
}
