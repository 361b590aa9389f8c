import { totalOf } from "../../../decide/stats/counts.ts";
import { groupBy, known } from "../../../lib/collections.ts";
import { fraction, plural, whole } from "../../../lib/text/format.ts";
import { skillOfTags } from "../../../lib/text/skill-tag.ts";
import { cellIn, hasColumn, labelOf } from "../arms.ts";
import { type Line, type TableBlock, code, line, names, strong, table } from "../document.ts";
import type { ScorecardData, Slice, TaskRow } from "../model.ts";

const MOST_NAMED = 3;

export interface SkillGroup {
  /** Undefined for the tasks that belong to no skill. */
  skill: string | undefined;
  tasks: TaskRow[];
}

export function skillOf({ tags }: TaskRow): string | undefined {
  return skillOfTags(tags);
}

/** Grouping says nothing where all tasks would be in one group. */
export function hasSkillGroups({ tasks }: ScorecardData): boolean {
  return new Set(tasks.map(skillOf)).size > 1;
}

/** Each skill takes the place of its first task. */
export function bySkill(tasks: TaskRow[]): SkillGroup[] {
  return Array.from(groupBy(tasks, skillOf), ([skill, own]) => ({ skill, tasks: own }));
}

/** " in the skill `a`", where every one of these tasks belongs to a skill. */
export function inSkills(card: ScorecardData, ids: string[]): Line {
  const wanted = new Set(ids);
  const skills = bySkill(card.tasks.filter(({ id }) => wanted.has(id))).map(({ skill }) => skill);
  if (!hasSkillGroups(card) || skills.length === 0 || skills.includes(undefined)) return [];
  if (skills.length > MOST_NAMED) return [` in ${plural(skills.length, "skill")}`];
  return line` in the ${skills.length === 1 ? "skill" : "skills"} ${names(known(skills), MOST_NAMED)}`;
}

export function skillTable(card: ScorecardData, groups: SkillGroup[]): TableBlock {
  const arms = card.arms.filter((arm) => hasColumn(card, arm));
  const titles = ["tasks", "regressed", "replayed", ...arms.map(({ name }) => labelOf(card, name))];
  return table(
    [{ title: "skill" }, ...titles.map((title) => ({ title, numeric: true }))],
    groups.map(({ skill, tasks }) => {
      const regressed = tasks.filter(({ status }) => status === "regressed").length;
      const replayed = tasks.filter((task) => task.replayed).length;
      return [
        skill === undefined ? ["no skill"] : [code(skill)],
        [whole(tasks.length)],
        regressed > 0 ? [strong(whole(regressed), "bad")] : [],
        replayed > 0 ? [whole(replayed)] : [],
        ...arms.map(({ name }) => [fraction(totalOf(known(tasks.map((task) => cellIn(card, task, name)))))]),
      ];
    }),
  );
}

/** The parts of the suite that the table of skills does not show. */
export function otherSlices({ slices }: ScorecardData): Slice[] {
  return slices.filter(({ by, name }) => by !== "tag" || skillOfTags([name]) === undefined);
}
