import { join } from "node:path";
import { ADAPTERS } from "../../agents/cli/adapters.ts";
import { readSkill } from "../../agents/probe/skill.ts";
import type { AgentSpec } from "../../agents/schema.ts";
import type { FoundSkill } from "./scan-repository.ts";

/** Each CLI has its own rules for a skill's front matter. `notes` gets why each other skill is left out. */
export function loadableSkills(root: string, skills: FoundSkill[], agent: AgentSpec, notes: string[]): FoundSkill[] {
  if ("command" in agent || agent.use === "http") return skills;
  return skills.filter(({ path }) => {
    const { problem } = readSkill(root, join(root, path), ADAPTERS[agent.use].skills);
    if (problem) notes.push(`Skipped ${path} for ${agent.use}: ${problem}`);
    return !problem;
  });
}
