import { relative } from "node:path";
import { known } from "../../lib/collections.ts";
import { readInside } from "../../lib/process/confined.ts";
import type { Agent, AgentOptions } from "../agent.ts";
import { expandServers } from "../expand-variables.ts";
import { askPluginServers } from "./plugin-servers.ts";
import { pluginSkills } from "./plugin.ts";
import { LARGEST_SKILL, type SkillRules, readSkill } from "./skill.ts";

/** Asks whether a treatment's instructions, skills and MCP servers load, which most agents never say. */
export function probeOffer(
  options: AgentOptions,
  rules: SkillRules,
  olderMcpOnly = false,
): Pick<Agent, "probe" | "skills" | "tools" | "metOutage"> & { signInServers: string[] } {
  const servers = Object.entries(expandServers(options));
  const skills = options.skills.map((dir) => readSkill(options.source, dir, rules));
  const tools: string[] = [];
  const signInServers: string[] = [];
  let onlyOutages = false;
  return {
    metOutage: () => onlyOutages,
    skills: [...skills, ...options.plugins.flatMap((plugin) => pluginSkills(options.source, plugin))].map(
      (skill) => skill.name,
    ),
    tools,
    signInServers,
    async probe(environment) {
      const problems = known([instructionsProblem(options), ...skills.map((skill) => skill.problem)]);
      if (servers.length + options.plugins.length === 0) return problems;
      const { askServer } = await import("./mcp.ts");
      const answers = (
        await Promise.all([
          ...servers.map(([name, server]) => askServer(name, server, environment, olderMcpOnly)),
          ...options.plugins.map((plugin) => askPluginServers(plugin, options, environment)),
        ])
      ).flat();
      tools.splice(0, tools.length, ...answers.flatMap((answer) => answer.tools));
      signInServers.push(...known(answers.map((answer) => answer.needsSignIn)));
      problems.push(...known(answers.map((answer) => answer.problem)));
      onlyOutages = problems.length > 0 && problems.length === answers.filter((answer) => answer.outage).length;
      return problems;
    },
  };
}

function instructionsProblem({ source, instructions }: AgentOptions): string | undefined {
  if (instructions === undefined) return undefined;
  const path = relative(source, instructions);
  const file = readInside(source, path, LARGEST_SKILL);
  return "problem" in file ? `The instructions file \`${path}\` ${file.problem}.` : undefined;
}

/** A team's own program or service, of which nothing is known until it has run. */
export function customAgent(name: string, options: AgentOptions, run: Agent["run"]): Agent {
  // How it finds skills is unknown, so only what would trouble any reader of a skill is reported.
  const offer = probeOffer(options, { required: [] });
  return { name, version: null, model: null, knowsCost: null, ...offer, run };
}
