import { posix } from "node:path";
import type { Plugin } from "../../agents/probe/plugin.ts";
import type { AgentSpec } from "../../agents/schema.ts";
import { isSkill } from "../../grading/checks/skill.ts";
import { groupBy } from "../../lib/collections.ts";
import { isWithin } from "../../lib/input/paths.ts";
import type { EvalFile } from "./eval-files.ts";
import { type Server, serversOfPlugin } from "./mcp-servers.ts";
import type { FoundSkill, RepositoryScan } from "./scan-repository.ts";

/** Every trial starts every server, so more than this is a catalogue and not one set-up. */
const MOST_PLUGINS_WITH_SERVERS = 3;
const MOST_SUITES = 4;

/** What one suite installs and tests. */
export interface SuiteContents extends Omit<RepositoryScan, "notes"> {
  /** The skills that come with `plugins`, and are not in `skills`. */
  pluginSkills: FoundSkill[];
  /** The servers that `plugins` start, which are not in `servers` but may need a build. */
  pluginServers: Server[];
}

/** Usually one suite. An agent knows a skill by its name, so different skills of one name go to different suites. */
export function contentsOf(found: RepositoryScan, agent: AgentSpec, notes: string[]): SuiteContents[] {
  const { whole, parts } = choosePlugins(found.plugins, agent, notes);
  const isIn = (plugins: Plugin[], { path }: FoundSkill): boolean =>
    plugins.some(({ skills }) => skills.includes(path));
  const leftOut = found.plugins.filter((plugin) => !whole.includes(plugin) && !parts.includes(plugin));
  const pluginSkills = found.skills.filter((skill) => isIn(whole, skill));
  const loose = found.skills.filter(
    (skill) => !isIn([...whole, ...leftOut], skill) && !pluginSkills.some((each) => isCopy(skill, each)),
  );
  const [first = [], ...others] = separate(loose, notes);

  const files = new Set(found.tree.snapshot.files.keys());
  const all = [...parts.flatMap((plugin) => serversOfPlugin(plugin, files)), ...found.servers];
  const atRoot = whole.filter(({ path }) => path === ".").flatMap((plugin) => serversOfPlugin(plugin, files));
  const isFrom = (plugins: Plugin[], { from }: Server): boolean =>
    plugins.some(({ path }) => path !== "." && isWithin(path, from));
  const isStartedByPlugin = (server: Server): boolean =>
    isFrom(whole, server) || atRoot.some(({ name }) => name === server.name);
  const servers = all.filter((server) => !isStartedByPlugin(server) && !isFrom(leftOut, server));

  const evalsOf = evalChooser(found, [[...first, ...pluginSkills], ...others], notes);
  const evals = evalsOf(0);
  // Beside skills that have evals, these are for people who work on the repository, and no user of the skills has them.
  const shipsSkills = evals.some(({ skill }) => skill !== undefined) || whole.length > 0;
  if (shipsSkills && found.instructions) {
    notes.push(
      `Left out ${found.instructions.path}, which users of the skills and plugins do not get. To test it too, name it under \`instructions\`.`,
    );
  }
  const { tree, emptyEvals } = found;
  const pack = found.package && shipsSkills ? { ...found.package, commands: [] } : found.package;
  return [
    {
      tree,
      skills: first,
      plugins: whole,
      pluginSkills,
      pluginServers: all.filter(isStartedByPlugin),
      evals,
      emptyEvals,
      servers: distinct(servers),
      package: pack,
      instructions: shipsSkills ? undefined : found.instructions,
    },
    ...others.map((skills, index) => ({
      tree,
      skills,
      plugins: [],
      pluginSkills: [],
      pluginServers: [],
      evals: evalsOf(index + 1),
      emptyEvals: [],
      servers: [],
    })),
  ];
}

/** `parts` are given as their skills and servers, which is all that other agents take. */
function choosePlugins(found: Plugin[], agent: AgentSpec, notes: string[]): { whole: Plugin[]; parts: Plugin[] } {
  const withServers = found.filter(({ servers }) => Object.keys(servers).length > 0);
  const leftOut = withServers.length > MOST_PLUGINS_WITH_SERVERS ? withServers : [];
  if (leftOut.length > 0) {
    notes.push(
      `Left out the plugins with MCP servers, since every trial would start them all: ${namesOf(leftOut)}. Give each that you want to gate a suite of its own.`,
    );
  }
  const plugins = found.filter((plugin) => !leftOut.includes(plugin));
  const needWhole = plugins.filter(({ commands, agents, hasHooks }) => commands.length + agents.length > 0 || hasHooks);
  // With a copy of a plugin's server settings in the suite, an edit to the plugin's own would go untested.
  const hasMoreThanSkills = needWhole.length > 0 || plugins.some((plugin) => withServers.includes(plugin));
  if (hasMoreThanSkills && "use" in agent && agent.use === "claude-code") return { whole: plugins, parts: [] };
  if (needWhole.length > 0) {
    notes.push(`Left out the commands, subagents and hooks of ${namesOf(needWhole)}, which only claude-code loads.`);
  }
  return { whole: [], parts: plugins };
}

function namesOf(plugins: Plugin[]): string {
  return plugins.map(({ name }) => name).join(", ");
}

/** Repositories often keep a copy of a skill for each agent, in that agent's hidden folder. */
function isCopy(skill: FoundSkill, original: FoundSkill): boolean {
  const isSame = skill.description === original.description && skill.body === original.body;
  return skill.name === original.name && (isSame || isHidden(skill));
}

function isHidden({ path }: FoundSkill): boolean {
  return /^\.\w/.test(path);
}

/** Groups in which each name comes once. */
function separate(skills: FoundSkill[], notes: string[]): FoundSkill[][] {
  const depth = (skill: FoundSkill): number => skill.path.split("/").length + (isHidden(skill) ? 100 : 0);
  const groups: FoundSkill[][] = [];
  for (const sameName of groupBy(skills, ({ name }) => name).values()) {
    const kept: FoundSkill[] = [];
    for (const skill of sameName.toSorted((a, b) => depth(a) - depth(b))) {
      const original = kept.find((each) => isCopy(skill, each));
      if (original) notes.push(`Skipped ${skill.path}, as a copy of ${original.path}.`);
      else if (kept.length === MOST_SUITES) notes.push(`Skipped ${skill.path}: too many skills have its name.`);
      else (groups[kept.push(skill) - 1] ??= []).push(skill);
      if (kept[1] === skill) notes.push(`${skill.path} has the name of ${kept[0]!.path}, so it gets another suite.`);
    }
  }
  return groups;
}

/** Gives the eval files of each group of skills: those inside one of its skills, and for the first, all others. */
function evalChooser(
  { evals, skills }: RepositoryScan,
  groups: FoundSkill[][],
  notes: string[],
): (group: number) => EvalFile[] {
  return (group) => {
    const installed = groups[group]!;
    const taken = new Map<string, string>();
    return evals.filter(({ path, ids, needs, skill }) => {
      const owner = skills.find((each) => each.path !== "." && isWithin(each.path, posix.dirname(path)));
      if (owner ? !installed.includes(owner) : group > 0) return false;
      const missing = [...needs, skill ?? []]
        .flat()
        .find((name) => !installed.some((each) => isSkill(name.replace(/^.*:/, ""), each.name)));
      const clash = ids.find((id) => taken.has(id));
      if (missing !== undefined)
        notes.push(`Skipped ${path}: it tests the skill ${missing}, which the suite does not install.`);
      else if (clash !== undefined)
        notes.push(`Skipped ${path}: the id ${clash} is already used in ${taken.get(clash)}.`);
      else for (const id of ids) taken.set(id, path);
      return missing === undefined && clash === undefined;
    });
  };
}

function distinct(servers: Server[]): Server[] {
  return [...groupBy(servers, ({ name }) => name).values()].map(
    (sameName) => sameName.find(({ local }) => local) ?? sameName[0]!,
  );
}
