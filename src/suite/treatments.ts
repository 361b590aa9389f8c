import { checkAgent, defaultSecrets } from "../agents/index.ts";
import { mapValues, once } from "../lib/collections.ts";
import { isObject } from "../lib/input/json.ts";
import { suggest } from "../lib/input/names.ts";
import { expandFolders } from "./folder-globs.ts";
import type { Treatment } from "./model.ts";
import { type SuitePart, parsePart, refuse } from "./parse.ts";
import { treatmentSchema } from "./schema.ts";
import type { Tree } from "./tree.ts";
import type { YamlPath, YamlFile } from "./yaml.ts";

const MOST_EXTENDS = 32;

type Mapping = Record<string, unknown>;
type Loaded = { merged: Mapping; treatment: Treatment };

/** Follows `extends` and checks each treatment whole. `root` is the repository's root, where their paths start. */
export function loadTreatments(
  written: Record<string, Mapping>,
  file: YamlFile,
  root: Tree,
): Record<string, Treatment> {
  const loaded = new Map<string, Loaded>();
  const load = (name: string, chain: string[]): Loaded => once(loaded, name, () => follow(name, chain));

  const follow = (name: string, chain: string[]): Loaded => {
    const part: SuitePart = { file, path: ["treatments", name], label: `treatment "${name}"` };
    const own = written[name]!;
    const parent = parsePart(treatmentSchema.pick({ extends: true }), { extends: own["extends"] }, part).extends;
    const fault = (problem: string): Error => refuse(part, ["extends"], problem);
    if (parent !== undefined && !Object.hasOwn(written, parent)) {
      throw fault(`no treatment "${parent}" to extend. ${suggest(parent, Object.keys(written))}`);
    }
    if (parent !== undefined && chain.includes(parent)) {
      throw fault(`these treatments extend each other: ${[...chain, parent].join(" → ")}. Remove the cycle.`);
    }
    if (chain.length > MOST_EXTENDS) throw fault(`\`extends\` goes more than ${MOST_EXTENDS} treatments deep.`);
    const merged = merge(parent === undefined ? {} : load(parent, [...chain, parent]).merged, own);
    return { merged, treatment: treatmentOf(name, merged, part, root) };
  };

  return mapValues(written, (_, name) => load(name, [name]).treatment);
}

function treatmentOf(name: string, merged: Mapping, part: SuitePart, root: Tree): Treatment {
  const { extends: _, secrets, instructions, skills, plugins, ...rest } = parsePart(treatmentSchema, merged, part);
  const inside = (path: string, at: YamlPath): string => root.inside(path, part.file.placeOf([...part.path, ...at]));
  const placeIn = (key: string) => (index: number) => part.file.placeOf([...part.path, key, index]);
  const treatment: Treatment = {
    ...rest,
    name,
    secrets:
      secrets ??
      defaultSecrets(rest.agent, Object.values(rest.services)).filter((secret) => !Object.hasOwn(rest.env, secret)),
    instructions: instructions === undefined ? undefined : inside(instructions, ["instructions"]),
    skills: expandFolders(skills, "skill", root, placeIn("skills")),
    plugins: expandFolders(plugins, "plugin", root, placeIn("plugins")),
  };
  if (treatment.plugins.length > 0 && "use" in rest.agent && rest.agent.use !== "claude-code") {
    const advice = "Name the plugin's skills under `skills` and its servers under `mcp`.";
    throw refuse(part, ["plugins"], `${rest.agent.use} cannot load Claude Code plugins. ${advice}`);
  }
  const [unsupported] = checkAgent(treatment);
  if (unsupported !== undefined) throw refuse(part, ["agent"], unsupported);
  return treatment;
}

/** Maps merge, lists and values replace, and an empty value takes the parent's away. */
function merge(parent: Mapping, child: Mapping): Mapping {
  const kept = Object.fromEntries(Object.entries({ ...parent, ...child }).filter(([, value]) => value !== null));
  return mapValues(kept, (own, key) => (isObject(own) ? merge(isObject(parent[key]) ? parent[key] : {}, own) : own));
}
