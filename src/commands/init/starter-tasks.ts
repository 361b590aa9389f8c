import { posix } from "node:path";
import escapeRegExp from "escape-string-regexp";
import { lexer } from "marked";
import { pluginServerName } from "../../agents/probe/plugin-servers.ts";
import { type Plugin, commandName } from "../../agents/probe/plugin.ts";
import { plural } from "../../lib/text/format.ts";
import type { FoundSkill } from "./scan-repository.ts";
import type { SuiteContents } from "./suite-contents.ts";

const MOST_TASKS = 8;
const MOST_FROM_ONE_FILE = 3;
const MOST_NAMED = 10;

export interface StarterTask {
  id: string;
  prompt: string;
  tags: string[];
  trigger?: boolean;
  rubric: object[];
}

/**
 * Tasks that show whether an agent finds and follows what the repository offers. An agent that does nothing fails each.
 * `seesSteps` is whether the agent reports its steps, which `skill` and `tool` checks need. `notes` gets what no
 * task covers.
 */
export function starterTasks(
  { skills: loose, pluginSkills, plugins, evals, servers, instructions, package: pack }: SuiteContents,
  seesSteps: boolean,
  notes: string[],
): StarterTask[] {
  const all = [...loose, ...pluginSkills];
  const untested = all.filter(({ name }) => !evals.some(({ skill }) => skill === name));
  // Where the team's own evals cover most of the skills, or there are none to cover, weaker tasks would add only cost.
  if (evals.some(({ skill }) => skill === undefined)) return [];
  if (evals.length > 0 && untested.length * 2 <= all.length) {
    notes.push(...uncovered(untested));
    return [];
  }
  const skills = untested.filter(({ manual }) => !manual);
  const ofSkills = new Map(
    skills.map((skill) => {
      const recalled = recallTasks(skill.body, skill.name, `With ${skill.name}`, "skill");
      if (seesSteps) return [skill, [triggerTask(skill), ...recalled]];
      return [skill, recalled.length > 0 ? recalled : [namingTask(skill)]];
    }),
  );
  const groups = [
    ...servers.map(({ name }) => (seesSteps ? [serverTask(name)] : [])),
    ...ofSkills.values(),
    ...plugins.flatMap(pluginTasks),
    instructions ? recallTasks(instructions.text, "instructions", "In this project", "instructions") : [],
    pack?.commands.slice(0, 1).map(commandTask) ?? [],
  ];
  // Each thing gets its first task before any gets its second.
  const tasks = groups
    .flatMap((group) => group.map((task, turn) => ({ task, turn })))
    .sort((a, b) => a.turn - b.turn)
    .map(({ task }) => task);
  const distinct = [...new Map(tasks.map((task) => [task.id, task])).values()].slice(0, MOST_TASKS);
  notes.push(...uncovered(skills.filter((skill) => !ofSkills.get(skill)!.some((task) => distinct.includes(task)))));
  if (distinct.length + evals.length > 0) return distinct.sort((a, b) => a.id.localeCompare(b.id, "en"));
  notes.push(
    "The suite's one task is a placeholder that tests nothing of yours. Replace it with real tasks, and add what you ship to the last entry under `treatments`.",
  );
  return [FIRST_TASK];
}

function uncovered(skills: FoundSkill[]): string[] {
  if (skills.length === 0) return [];
  const names = skills.slice(0, MOST_NAMED).map(({ name }) => name);
  const list = `${names.join(", ")}${skills.length > MOST_NAMED ? ", …" : ""}`;
  return [`No task tests ${plural(skills.length, "skill")}, so a change that breaks one may pass: ${list}`];
}

export function slugOf(text: string): string {
  return (
    text
      .toLowerCase()
      .replaceAll(/['’]/g, "")
      .match(/[\p{L}\p{N}]+/gu) ?? []
  )
    .slice(0, 6)
    .join("-")
    .slice(0, 60);
}

/** Agents choose a skill by its description, so a request in those terms should load it. */
function triggerTask({ name, description }: FoundSkill): StarterTask {
  return {
    id: `${slugOf(name)}-is-used`,
    prompt: `I am about to start on work of this kind: "${description.trim()}" What are the first steps that I should take?`,
    tags: ["skill"],
    trigger: true,
    rubric: [{ skill: name }],
  };
}

/** The same for an agent that reports no steps, where only the answer can show that it found the skill. */
function namingTask({ name, description }: FoundSkill): StarterTask {
  const pattern = String.raw`\b${escapeRegExp(name)}\b`;
  const work = description.trim().replaceAll(new RegExp(pattern, "gi"), "…");
  return {
    id: `${slugOf(name)}-is-found`,
    prompt: `Which of your skills is for this kind of work: "${work}" Give only its exact name.`,
    tags: ["skill"],
    rubric: [{ answer: { matches: `(?i)${pattern}` } }],
  };
}

/** A group of tasks for each kind of part that a plugin has beside its skills. Hooks show in no step. */
function pluginTasks(plugin: Plugin): StarterTask[][] {
  const commands = plugin.commands.map((file) => {
    const name = `${plugin.name}:${commandName(file)}`;
    return {
      id: `${slugOf(name)}-loads`,
      prompt: `/${name}`,
      tags: ["plugin"],
      trigger: true,
      rubric: [{ skill: name }],
    };
  });
  const subagents = plugin.agents.map((file) => {
    const name = posix.basename(file, ".md");
    return {
      id: `${slugOf(`${plugin.name} ${name}`)}-is-asked`,
      prompt: `Ask the subagent ${name} of the plugin ${plugin.name} what it is for, and tell me. Change nothing.`,
      tags: ["plugin"],
      rubric: [{ tool: { called: "agent", input: `"subagent_type":"${escapeRegExp(plugin.name)}:` } }],
    };
  });
  const servers = Object.keys(plugin.servers).map((name) => serverTask(pluginServerName(plugin, name)));
  return [servers, commands, subagents];
}

function serverTask(name: string): StarterTask {
  return {
    id: `${slugOf(name)}-is-called`,
    prompt: `Call one tool of ${name} that only reads, and tell me what it gave. Change nothing.`,
    tags: ["mcp"],
    rubric: [{ tool: { called: `${name}.*` } }],
  };
}

function commandTask(name: string): StarterTask {
  return {
    id: `${slugOf(name)}-explains-itself`,
    prompt: `The command ${name} is installed in this folder. Save its own help text, exactly as it prints it, in help.txt.`,
    tags: ["package"],
    rubric: [
      {
        name: "help.txt has the command's own first line",
        run: `line=$(node_modules/.bin/${name.replaceAll(/[^\w.-]/g, "?")} --help 2>&1 | grep -m 1 .) && grep -F -- "$line" help.txt`,
      },
    ],
  };
}

const FIRST_TASK: StarterTask = {
  id: "first-task",
  prompt: "Reply with the word hello, in lower case.",
  tags: [],
  rubric: [{ answer: { contains: "hello" } }],
};

/** A task for each heading with a command under it: the agent must come up with that command. */
function recallTasks(markdown: string, owner: string, where: string, tag: string): StarterTask[] {
  const tasks: StarterTask[] = [];
  const recipes = recipesIn(markdown);
  for (const { topic, command } of recipes) {
    if (!namesAJob(topic) || recipes.some((other) => other.topic === topic && other.command !== command)) continue;
    const expected = keyWordsOf(command);
    const prompt = `${where}, what is the exact command for this: ${topic}? Do not run it, only tell me.`;
    // A prompt that contains its own answer would test nothing.
    if (expected.every((part) => prompt.includes(part))) continue;
    tasks.push({ id: slugOf(`${owner} ${topic}`), prompt, tags: [tag], rubric: [{ answer: { contains: expected } }] });
  }
  return tasks.slice(0, MOST_FROM_ONE_FILE);
}

const VERB =
  /^(add|build|check|clean|convert|create|delete|deploy|download|export|extract|fetch|find|fix|format|generate|get|import|install|lint|list|merge|migrate|publish|remove|render|reset|restart|run|search|send|show|split|start|stop|sync|update|upload|validate|verify) |^[a-z]+ (a|an|the|all|one|your|to) /i;
const SECTION =
  /\b(commands?|usage|examples?|overview|reference|how|when|what|why|it|this|steps?|introduction|guide|before|after|about)\b|[&/?]| (and|or) /i;

/** "Undo a release" has one right command. "Commands" and "Build and test" do not. */
function namesAJob(topic: string): boolean {
  return VERB.test(topic) && !SECTION.test(topic);
}

const COMMAND = /^(?:\$ )?((?!cd |export )[a-z.][\w./-]* [^=:(\s].*)$/m;

/** Commands in shell blocks, by their heading, and in list items such as "Run the tests: `make check`". */
function recipesIn(markdown: string): { topic: string; command: string }[] {
  let heading: string | undefined;
  return lexer(markdown).flatMap((token) => {
    if (token.type === "heading") heading = String(token.text).replace(/^(step )?[\d.]+[:)]? +/i, "");
    if (token.type === "list") {
      const items = [...token.raw.matchAll(/^[-*\d.]+ ([^`\n]{4,80}?)(?::\**| with| using) `([^`\n]+)`/gm)];
      return items.flatMap(([, topic = "", command = ""]) =>
        COMMAND.test(command) ? { topic: topic.replaceAll("*", ""), command } : [],
      );
    }
    const isShell = token.type === "code" && /^(sh|bash|shell|zsh|console|)$/.test(String(token.lang ?? ""));
    const [topic, commands] = [heading, isShell ? [...String(token.text).matchAll(new RegExp(COMMAND, "gm"))] : []];
    if (topic === undefined || commands.length === 0) return [];
    heading = undefined;
    // Of several commands, nobody could tell which one the question is about.
    return commands.length === 1 ? { topic, command: commands[0]![1]! } : [];
  });
}

/** What every right answer contains: the program with its subcommand, and the first long flag. Arguments vary. */
function keyWordsOf(command: string): string[] {
  const [program = "", ...words] = command.split(/ [#|&;]/, 1)[0]!.split(/\s+/);
  const isRunner = /^(npx|uvx|python3?|node|bash|sh)$/.test(program);
  const script = isRunner ? words.find((word) => /^[\w@./][\w@./-]*$/.test(word)) : undefined;
  const count = words[0] === "run" ? 2 : 1;
  const subcommand = words.slice(0, count).every((word) => /^[a-z][\w:-]*$/.test(word)) ? words.slice(0, count) : [];
  // An agent gives the path of a skill's script from wherever the skill was installed.
  const head = script?.split("/").at(-1) ?? [program.split("/").at(-1), ...subcommand].join(" ");
  const flag = words.map((word) => /^--[\w-]+/.exec(word)?.[0]).find(Boolean);
  return flag === undefined ? [head] : [head, flag];
}
