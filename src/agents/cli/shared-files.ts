import { existsSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import { isWithin, leaves, withinAny } from "../../lib/input/paths.ts";
import { linkedFiles } from "../probe/linked-files.ts";
import type { ProbedSkill } from "../probe/skill.ts";
import type { Adapter } from "./adapter.ts";

/** Names that the CLIs read as their own settings, near the top of HOME. */
const SETTINGS =
  /^(\.[^/]+\/)?(\.[^/]*|settings[^/]*\.json|config\.toml|(CLAUDE|AGENTS|GEMINI)\.md|(commands|agents|rules|output-styles|plugins)(\/.*)?)$/;

/**
 * The files that skills refer to outside their folders, each with the path from HOME that keeps those references
 * working once the skill is installed.
 */
export function sharedFiles(source: string, skills: ProbedSkill[], adapter: Adapter): [from: string, to: string][] {
  const linked = linkedFiles(
    source,
    skills.map(({ dir }) => relative(source, dir) || "."),
  );
  const copies = new Map<string, string>();
  for (const { dir, name } of skills) {
    for (const path of linked.get(relative(source, dir)) ?? []) {
      const to = join(adapter.skills.dir, name, relative(dir, join(source, path)));
      // A copy must not become a setting, or a skill that the treatment does not have.
      const hasSkillFile = basename(to) === "SKILL.md" || existsSync(join(source, path, "SKILL.md"));
      const isSkill = isWithin(to, adapter.skills.dir) || (hasSkillFile && isWithin(adapter.skills.dir, to));
      if (!leaves(to) && !SETTINGS.test(to) && !isSkill) copies.set(to, join(source, path));
    }
  }
  // A folder brings all that is in it.
  const isCovered = withinAny([...copies.keys()]);
  return [...copies].filter(([to]) => !isCovered(dirname(to))).map(([to, from]) => [from, to]);
}
