import { posix } from "node:path";
import { quote } from "shlex";
import * as z from "zod";
import { readPlugin } from "../../agents/probe/plugin.ts";
import { isObject } from "../../lib/input/json.ts";
import { filesAt } from "../folder-index.ts";
import { pluginFolders } from "../folders.ts";
import { type SuitePart, parsePart, refuse } from "../parse.ts";
import type { FileEntry } from "../task-files.ts";
import { readFrontMatter, readYaml } from "../yaml.ts";
import { foldersAbove, optionalText } from "./cases.ts";
import { type Grader, checkOfGrader, graderSchema } from "./plugin-graders.ts";
import type { ImportedTask, SourceFile, TaskSource } from "./source.ts";

const CASE_FILES = ["case.yaml", "prompt.md"];
const CASE_PARTS = [...CASE_FILES, "graders"];
/** Where a scaffold script and its fixtures wait in the workspace until `setup` moves them out. */
const STAGED = ".benchgate-scaffold";

const aboutSchema = z.object({
  schema_version: z.string().optional(),
  name: optionalText,
  description: z.unknown().optional(),
  expected_outcome: z.unknown().optional(),
  tags: z.array(z.string()).optional(),
  plugins: z.array(z.string()).optional(),
  runs: z.int().optional(),
});

const executionSchema = z.object({
  model: z.string().optional(),
  max_turns: z.int().optional(),
  timeout_seconds: z.number().positive().optional(),
  allowed_tools: z.array(z.string()).optional(),
  append_system_prompt: z.string().optional(),
  env: z.record(z.string(), z.string()).optional(),
});

const promptSchema = z.strictObject({ ...aboutSchema.shape, ...executionSchema.shape });

const caseSchema = z.strictObject({
  ...aboutSchema.shape,
  execution: z.strictObject({ ...executionSchema.shape, prompt: optionalText }).optional(),
  context: z
    .strictObject({
      scaffold_script: z.string().optional(),
      history_file: z.string().optional(),
      add_dirs: z.array(z.string()).optional(),
    })
    .optional(),
  graders: z.array(graderSchema).default([]),
});

/** The treatment and the gate decide these for every task. */
const OVERRULED = {
  model: "the treatment's model runs the case",
  max_turns: "only the timeout ends a trial",
  allowed_tools: "the agent has its usual tools",
  append_system_prompt: "it is put before the prompt",
};

/** A case of `claude plugin eval`: a folder with `prompt.md`, `case.yaml` or both, and its graders. */
export const pluginEval: TaskSource = {
  reads(file) {
    const name = posix.basename(file.path);
    if (name !== "case.yaml") return name === "prompt.md";
    const { data } = file.document();
    return isObject(data) && !("id" in data) && !("tasks" in data) && !("include" in data);
  },
  read(file) {
    const folder = posix.dirname(file.path);
    for (const path of folder === "." ? CASE_PARTS : [folder]) file.withhold(path);
    const found = readCase(file, folder);
    const { part, settings, context } = found;
    const plugin = foldersAbove(folder).find((each) => pluginFolders(file.tree).includes(each));
    const checks = found.graders.map((grader) => checkOfGrader(grader, (text) => file.note(text, part)));
    const obstacle =
      (context.history_file && "`history_file`") ??
      (hasMocks(file, folder, plugin) ? "`mocks`" : checks.find((check) => typeof check === "string"));
    // Without one of its graders a case would pass too easily, and without its mocks it would call real servers.
    if (obstacle) {
      file.note(`${obstacle} is not supported, so the case is left out`, part);
      return [];
    }
    for (const [key, instead] of Object.entries(OVERRULED)) {
      if (key in settings) file.note(`\`${key}\` is not supported: ${instead}`, part);
    }
    const owner = plugin === undefined ? "evals" : readPlugin(file.tree.snapshot.dir, plugin).name;
    const task = {
      id: `${owner}/${settings.name ?? posix.basename(folder)}`,
      prompt: [settings.append_system_prompt, found.prompt].filter(Boolean).join("\n\n"),
      tags: [`plugin:${owner}`, ...(settings.tags ?? [])],
      ...(settings.env && { env: settings.env }),
      ...(settings.timeout_seconds && { timeout: `${settings.timeout_seconds}s` }),
      ...workspaceOf(folder, context),
      rubric: checks.filter((check) => typeof check !== "string"),
    };
    return [{ task, part }];
  },
};

/** The path that stands for a case where an `include` matches both of its files. */
export function caseOf(path: string): string {
  return CASE_FILES.includes(posix.basename(path)) ? posix.dirname(path) : path;
}

type Context = NonNullable<z.output<typeof caseSchema>["context"]>;

interface Case {
  part: SuitePart;
  prompt: string;
  settings: Partial<z.output<typeof promptSchema>>;
  context: Context;
  graders: Grader[];
}

function readCase({ tree }: SourceFile, folder: string): Case {
  const label = `case "${posix.basename(folder)}"`;
  const open = <T>(name: string, read: (path: string, shownAs: string) => T): T | undefined => {
    const path = posix.join(folder, name);
    const shownAs = tree.prefix + path;
    return tree.snapshot.files.has(path)
      ? read(tree.absolute(tree.find(path, "file", { file: shownAs })), shownAs)
      : undefined;
  };
  const parse = <Schema extends z.ZodType>(schema: Schema, file: SuitePart["file"], what = label): z.output<Schema> =>
    parsePart(schema, file.data ?? {}, { file, path: [], label: what });

  const [yaml, markdown] = [open("case.yaml", readYaml), open("prompt.md", readFrontMatter)];
  const part = { file: (markdown ?? yaml)!, path: [], label };
  const { execution, context = {}, graders = [], ...about } = yaml ? parse(caseSchema, yaml) : {};
  const prompt = markdown?.body || execution?.prompt;
  if (!prompt) throw refuse(part, [], `${label} has no prompt. Write it in prompt.md.`);
  for (const path of filesAt(tree.snapshot.files, posix.join(folder, "graders")).filter((each) =>
    each.endsWith(".md"),
  )) {
    const grader = open(posix.relative(folder, path), readFrontMatter)!;
    const name = posix.basename(path, ".md");
    const data = { name, criteria: grader.body || undefined, ...Object(grader.data) };
    graders.push(parse(graderSchema, { ...grader, data }, `grader "${name}"`));
  }
  if (graders.length === 0) throw refuse(part, [], `${label} has no grader. Add one in graders/.`);
  const settings = { ...about, ...execution, ...(markdown && parse(promptSchema, markdown)) };
  return { part, prompt, settings, context, graders };
}

function hasMocks({ tree }: SourceFile, folder: string, plugin = "."): boolean {
  const above = foldersAbove(folder);
  return [folder, ...above.slice(0, above.indexOf(plugin))].some(
    (each) => filesAt(tree.snapshot.files, posix.join(each, "mocks")).length > 0,
  );
}

function workspaceOf(
  folder: string,
  { scaffold_script, add_dirs = [] }: Context,
): Pick<ImportedTask["task"], "files" | "setup"> {
  const files: FileEntry[] = add_dirs.map((dir) => {
    const from = posix.join(folder, dir, ".");
    return { from, to: dir, exclude: from === folder ? CASE_PARTS : [] };
  });
  if (scaffold_script === undefined) return files.length > 0 ? { files } : {};
  return {
    files: [...files, { from: folder, to: STAGED, exclude: CASE_PARTS }],
    setup: `dir=$(mktemp -d) && mv ${STAGED} "$dir/case" && bash "$dir/case/"${quote(scaffold_script)}`,
  };
}
