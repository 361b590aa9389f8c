import { basename } from "node:path";
import { known } from "../lib/collections.ts";
import type { Agent, AgentOptions } from "./agent.ts";
import { ADAPTERS } from "./cli/adapters.ts";
import { bodyProblems } from "./http-shape.ts";
import { PROVIDERS, type ProviderName } from "./providers.ts";
import type { AgentSpec } from "./schema.ts";

/** Makes an arm's agent ready to run, which for a CLI means installing it. */
export async function createAgent(options: AgentOptions): Promise<Agent> {
  const { spec } = options;
  if ("command" in spec) return (await import("./command.ts")).commandAgent({ ...options, spec });
  if (spec.use === "http") return (await import("./http.ts")).httpAgent({ ...options, spec });
  return (await import("./cli/agent.ts")).cliAgent({ ...options, spec });
}

/** What this treatment asks for and its agent cannot do, a sentence each. */
export function checkAgent(treatment: Pick<AgentOptions, "skills" | "mcp"> & { agent: AgentSpec }): string[] {
  const { agent, skills, mcp } = treatment;
  const servers = Object.keys(mcp);
  if ("command" in agent) {
    return agent.baseUrl !== undefined && !agent.provider
      ? ["`baseUrl` needs a `provider`: anthropic, openai or google."]
      : [];
  }
  if (agent.use === "http") {
    return skills.length + servers.length === 0
      ? bodyProblems(agent)
      : ["an http agent cannot be given skills or MCP servers. Remove them, and set them up in the service."];
  }
  const folders = skills.map((skill) => basename(skill));
  return [
    ...servers
      .filter((name) => !/^[a-z\d][\w-]*$/i.test(name))
      .map((name) => `the MCP server "${name}" becomes part of tool names. Use only letters, digits, - and _ in it.`),
    ...folders
      .filter((name, index) => folders.indexOf(name) !== index)
      .map((name) => `two skills have the folder name "${name}", and an agent knows a skill by its name. Rename one.`),
    ...(ADAPTERS[agent.use].refuse?.(agent.model) ?? []),
  ];
}

/** The provider's key, for a treatment that lists no `secrets`. */
export function defaultSecrets(spec: AgentSpec, services: { provider?: ProviderName }[] = []): string[] {
  const providers = known([spec, ...services].map((each) => ("provider" in each ? each.provider : undefined)));
  const key = "model" in spec ? ADAPTERS[spec.use].keyOf(spec.model) : undefined;
  return [...new Set(known([key, ...providers.map((provider) => PROVIDERS[provider].keys[0])]))];
}
