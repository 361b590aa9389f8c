import { basename, join, posix } from "node:path";
import { globSync } from "tinyglobby";
import * as z from "zod";
import { InputError } from "../../lib/input/errors.ts";
import { isObject, parseJson } from "../../lib/input/json.ts";
import { MEGABYTE, decodeText } from "../../lib/input/text.ts";
import { findInside, readInside } from "../../lib/process/confined.ts";
import { hooksSchema, misspeltEvents, unrunnableScripts } from "./plugin-hooks.ts";
import { readSkill } from "./skill.ts";

export const PLUGIN_MANIFEST = ".claude-plugin/plugin.json";

/** A Claude Code plugin. Paths start at the source's root. */
export interface Plugin {
  path: string;
  name: string;
  skills: string[];
  /** The Markdown files of its commands and subagents. */
  commands: string[];
  agents: string[];
  hasHooks: boolean;
  /** Its MCP servers as written, by name. */
  servers: Record<string, unknown>;
  /** Why a part of it would not load, a sentence each. Claude Code goes on without such a part. */
  problems: string[];
}

const partSchema = z.union([z.string(), z.record(z.string(), z.unknown())]);
const partsSchema = z.union([partSchema.transform((part) => [part]), z.array(partSchema)]).default([]);

const manifestSchema = z.object({
  name: z.string().regex(/^\S+$/, "expected a name without spaces"),
  skills: partsSchema,
  commands: partsSchema,
  agents: partsSchema,
  hooks: partsSchema,
  mcpServers: partsSchema,
  lspServers: partsSchema,
});

const serverSchema = z
  .looseObject({ command: z.string().optional(), url: z.string().optional() })
  .refine(({ command, url }) => (command ?? url) !== undefined, "a server needs a `command` or a `url`");
const serversSchema = z.preprocess(
  (file) => (isObject(file) ? (file["mcpServers"] ?? file) : file),
  z.record(z.string(), serverSchema),
);

/** Without `isBuilt`, a `build` may still make the scripts of its hooks. */
export function readPlugin(source: string, path: string, { isBuilt = true } = {}): Plugin {
  const causes: string[] = [];
  const exists = (part: string): boolean => !("problem" in findInside(source, posix.join(path, part)));
  const parse = <T>(schema: z.ZodType<T>, part: string | object): T | undefined => {
    const file = posix.join(path, typeof part === "string" ? part : PLUGIN_MANIFEST);
    try {
      return checked(schema, typeof part === "string" ? jsonAt(source, file) : part);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      causes.push(`\`${file}${error.place?.line ? `:${error.place.line}` : ""}\`: ${error.problem}`);
      return undefined;
    }
  };
  const manifest = exists(PLUGIN_MANIFEST) ? parse(manifestSchema, PLUGIN_MANIFEST) : undefined;
  const partsOf = (key: Exclude<keyof NonNullable<typeof manifest>, "name">, usual: string): (string | object)[] => {
    const named = (manifest?.[key] ?? []).map((part) => (typeof part === "string" ? posix.join(part, ".") : part));
    const missing = named.filter((part) => typeof part === "string").filter((part) => !exists(part));
    causes.push(...missing.map((part) => `its manifest names \`${part}\` under \`${key}\`, which does not exist.`));
    return [...new Set([usual, ...named])].filter((part) => typeof part !== "string" || exists(part));
  };
  const filesOf = (parts: (string | object)[], patterns: string[]): string[] =>
    parts
      .filter((part) => typeof part === "string")
      .map((part) => posix.join(path, part))
      .flatMap((part) =>
        part.endsWith(".md")
          ? part
          : globSync(patterns, { cwd: join(source, part), deep: 4 }).map((file) => posix.join(part, file)),
      )
      .sort();

  const skills = [
    ...new Set(filesOf(partsOf("skills", "skills"), ["SKILL.md", "*/SKILL.md"]).map((file) => posix.dirname(file))),
  ];
  if (skills.length === 0 && exists("SKILL.md")) skills.push(path);
  const commands = filesOf(partsOf("commands", "commands"), ["**/*.md"]);
  const agents = filesOf(partsOf("agents", "agents"), ["**/*.md"]);
  const hooks = partsOf("hooks", "hooks/hooks.json");
  for (const part of hooks) {
    const events =
      parse(hooksSchema, typeof part === "string" || "hooks" in part ? part : { hooks: part })?.hooks ?? {};
    causes.push(...misspeltEvents(events), ...(isBuilt ? unrunnableScripts(events, source, path) : []));
  }
  for (const part of partsOf("lspServers", ".lsp.json")) parse(z.looseObject({}), part);
  const configurations = partsOf("mcpServers", ".mcp.json").filter(
    (part) => !/\.(mcpb|dxt)$/.test(String(part as string)),
  );
  const servers: Plugin["servers"] = Object.assign({}, ...configurations.map((part) => parse(serversSchema, part)));
  if (!exists(PLUGIN_MANIFEST) && [skills, commands, agents, hooks, configurations].every((all) => all.length === 0)) {
    causes.push(`\`${path}\` has no ${PLUGIN_MANIFEST}, and no skills, commands, agents, hooks or MCP servers.`);
  }

  const name = manifest?.name ?? (path === "." ? "plugin" : basename(path));
  const problems = [
    ...causes.map((cause) => `The plugin \`${name}\` does not load: ${cause}`),
    ...skills.flatMap((skill) => readSkill(source, join(source, skill), { required: [] }).problem ?? []),
  ];
  return { path, name, skills, commands, agents, hasHooks: hooks.length > 0, servers, problems };
}

/** Its skills and commands, as `PLUGIN:NAME`. A model may also call one by its bare name, the `declaredName`. */
export function pluginSkills(
  source: string,
  { name, skills, commands }: Plugin,
): { name: string; declaredName: string }[] {
  return [
    ...skills.map((skill) => readSkill(source, join(source, skill), { required: [] }).name),
    ...commands.map(commandName),
  ].map((bare) => ({ name: `${name}:${bare}`, declaredName: bare }));
}

/** A command in a subfolder is `FOLDER:NAME`. */
export function commandName(file: string): string {
  return (/(?:^|\/)commands\/(.*)\.md$/.exec(file)?.[1] ?? basename(file, ".md")).replaceAll("/", ":");
}

function jsonAt(source: string, file: string): unknown {
  const read = readInside(source, file, MEGABYTE);
  if ("problem" in read) throw new InputError(`it ${read.problem}.`);
  return parseJson(decodeText(read.bytes), { file });
}

function checked<T>(schema: z.ZodType<T>, value: unknown): T {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const { path, message } = result.error.issues[0]!;
  throw new InputError(`${message.replace(/^Invalid input: /, "")}${path.length > 0 ? ` at ${path.join(".")}` : ""}.`);
}
