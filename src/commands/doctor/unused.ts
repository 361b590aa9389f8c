import { posix } from "node:path";
import type { StoredArm } from "../../store/format.ts";
import type { Treatment } from "../../suite/model.ts";
import { type TaskHistory, type DoctorFinding, RECENT_RUNS } from "./model.ts";

/**
 * What the treatment offers and no task used. Undefined where that cannot be told, because some task has no stored
 * steps. Only what the last run offered too counts: a skill that was added since has had no chance.
 */
export function unusedOffers(
  treatment: Treatment,
  cases: readonly TaskHistory[],
  last?: StoredArm,
): DoctorFinding[] | undefined {
  const skills = last?.skills.filter((name) => treatment.skills.some((path) => posix.basename(path) === name)) ?? [];
  const servers = last?.mcpServers.filter((name) => Object.hasOwn(treatment.mcp, name)) ?? [];
  if (skills.length + servers.length === 0) return [];
  const uses = cases.map(({ entries }) => entries.slice(-RECENT_RUNS).flatMap(({ entry }) => entry.used ?? []));
  if (uses.some((each) => each.length === 0)) return undefined;

  const usedSkills = new Set(uses.flat().flatMap((used) => used.skills));
  const usedTools = new Set(uses.flat().flatMap((used) => used.tools));
  const unusedOf = (server: string): DoctorFinding[] => {
    const isOwn = (tool: string): boolean => tool.startsWith(`${server}.`);
    if (![...usedTools].some(isOwn)) return [unused("unused-tool", "any tool of the MCP server", server)];
    const idle = last?.tools.filter((tool) => isOwn(tool) && !usedTools.has(tool)) ?? [];
    return idle.map((tool) => unused("unused-tool", "the tool", tool));
  };
  return [
    ...skills.filter((name) => !usedSkills.has(name)).map((name) => unused("unused-skill", "the skill", name)),
    ...servers.flatMap(unusedOf),
  ];
}

function unused(kind: DoctorFinding["kind"], what: string, subject: string): DoctorFinding {
  return { kind, subject, text: `No task used ${what} \`${subject}\`.` };
}
