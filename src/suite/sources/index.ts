import { readJsonFile } from "../json-file.ts";
import { Tree } from "../tree.ts";
import { type YamlFile, readYaml } from "../yaml.ts";
import { mcpQuestions } from "./mcp-questions.ts";
import { pluginEval } from "./plugin-eval.ts";
import { skillEvals } from "./skill-evals.ts";
import type { ImportedTask, SourceFile } from "./source.ts";
import { triggerSet } from "./trigger-set.ts";

/** Those that know a file by its name come first, so that it is not parsed as JSON or YAML. */
const SOURCES = [mcpQuestions, pluginEval, triggerSet, skillEvals];

/** `path` starts at the root of the tree's repository. */
export function openSource(from: Tree, path: string, hooks: Pick<SourceFile, "withhold" | "note">): SourceFile {
  const tree = new Tree(from.snapshot, ".", from.prefix);
  const name = tree.prefix + path;
  // Any other .json file may contain benchgate's own tasks, which are YAML and so may have comments.
  const read = /(eval|trigger).*\.json$/i.test(path) ? readJsonFile : readYaml;
  let document: YamlFile | undefined;
  return { ...hooks, path, name, tree, document: () => (document ??= read(tree.absolute(path), name)) };
}

/** Nothing, for a file of benchgate's own tasks. */
export async function importTasks(file: SourceFile): Promise<ImportedTask[] | undefined> {
  return SOURCES.find((source) => source.reads(file))?.read(file);
}
