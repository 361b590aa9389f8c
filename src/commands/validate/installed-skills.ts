import { existsSync } from "node:fs";
import { join } from "node:path";
import { globSync } from "tinyglobby";
import { ADAPTERS } from "../../agents/cli/adapters.ts";
import { pluginSkills, readPlugin } from "../../agents/probe/plugin.ts";
import { readSkill } from "../../agents/probe/skill.ts";
import { isSkill, skillsNamedBy } from "../../grading/checks/skill.ts";
import { known } from "../../lib/collections.ts";
import { InputError } from "../../lib/input/errors.ts";
import { suggest } from "../../lib/input/names.ts";
import type { Suite, Treatment } from "../../suite/model.ts";

/** Refuses a skill or a plugin that the agent would not load. */
export function refuseUnloadable(
  suite: Suite,
  source: string,
  { name, agent, skills, plugins, build }: Treatment,
): void {
  const rules = "model" in agent ? ADAPTERS[agent.use].skills : { required: [] };
  const problemOf = (path: string): string | undefined => {
    const dir = join(source, path);
    const isEmpty = existsSync(`${dir}/`) && !existsSync(join(dir, "SKILL.md"));
    // A `build` may make a skill's files.
    if (build !== undefined && !existsSync(join(dir, "SKILL.md"))) return undefined;
    return readSkill(source, dir, isEmpty ? { required: ["description"] } : rules).problem;
  };
  const built = plugins.filter((path) => build === undefined || existsSync(join(source, path)));
  const [problem] = [
    ...known(skills.map(problemOf)),
    ...built.flatMap((path) => readPlugin(source, path, { isBuilt: build === undefined }).problems),
  ];
  if (problem !== undefined) throw new InputError(`in treatment "${name}": ${problem}`, { file: suite.path });
}

/** A check on a skill that no treatment has can never pass, or with `never`, never fail. */
export function refuseUninstalledSkills({ treatments, tasks, library }: Suite, source: string): void {
  const all = Object.values(treatments);
  const offered = all.flatMap((treatment) => skillsOf(treatment, source));
  // An agent of one's own may bring skills that the suite does not list.
  if (offered.length === 0 && all.some(({ agent }) => !("model" in agent))) return;
  const isSetUp = library?.setup !== undefined || all.some(({ setup }) => setup?.includes("skill"));
  const shared = [...offered, ...projectSkills(library?.dir)];
  for (const { id, rubric, files, place } of tasks) {
    const isIn = (names: string[]) => (skill: string) => names.some((name) => isSkill(skill, name));
    const missing = rubric
      .flatMap(skillsNamedBy)
      .find((skill) => !isIn(shared)(skill) && !isIn(projectSkills(files))(skill));
    if (missing === undefined || (isSetUp && offered.length === 0)) continue;
    const advice = offered.length > 0 ? suggest(missing, [...new Set(offered)]) : "Add it to a treatment's `skills`.";
    throw new InputError(`task "${id}" checks the skill "${missing}", which no treatment installs. ${advice}`, place);
  }
}

function skillsOf({ skills, plugins }: Treatment, source: string): string[] {
  const nameOf = (path: string): string => readSkill(source, join(source, path), { required: [] }).name;
  return [
    ...skills.map(nameOf),
    ...plugins.flatMap((path) => pluginSkills(source, readPlugin(source, path))).map(({ name }) => name),
  ];
}

/** Agents also load the skills that a workspace has in `.claude/skills` and the like. */
function projectSkills(workspace: string | undefined): string[] {
  return workspace === undefined
    ? []
    : globSync(".*/skills/*/SKILL.md", { cwd: workspace, dot: true, deep: 4 }).map((file) => file.split("/")[2]!);
}
