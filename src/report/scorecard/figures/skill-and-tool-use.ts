import { sum } from "../../../decide/stats/sums.ts";
import { groupBy } from "../../../lib/collections.ts";
import type { ArmInfo, TrialRecord } from "../../../results/model.ts";
import type { SkillAndToolUse } from "../model.ts";

/** How often each skill and tool was used. What the treatment offers is listed even where it never was. */
export function useOf(arm: ArmInfo, trials: TrialRecord[]): SkillAndToolUse | null {
  const reporting = trials.filter(({ tools, skills }) => tools !== undefined || skills !== undefined);
  if (reporting.length === 0) return null;

  const loaded = reporting.flatMap(({ skills }) => [...new Set(skills)]);
  const loads = groupBy(loaded, (name) => name);
  const names = [...new Set([...arm.skills, ...loaded])];
  const skills = names.map((name) => ({ name, trials: loads.get(name)?.length ?? 0 }));

  const calls = groupBy(
    reporting.flatMap(({ tools = {} }) => Object.entries(tools)),
    ([name]) => name,
  );
  const called = [...calls].map(([name, each]) => ({ name, trials: each.length, calls: sum(each.map(([, n]) => n)) }));
  const idle = arm.mcpServers
    .filter((server) => !called.some(({ name }) => name.startsWith(`${server}.`)))
    .map((server) => ({ name: `${server}.*`, trials: 0, calls: 0 }));

  return { trials: reporting.length, skills, tools: [...idle, ...called.toSorted((a, b) => b.calls - a.calls)] };
}
