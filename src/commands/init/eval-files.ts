import { posix } from "node:path";
import { skillsNamedBy } from "../../grading/checks/skill.ts";
import { InputError, formatPlace } from "../../lib/input/errors.ts";
import { withinAny } from "../../lib/input/paths.ts";
import { skillOfTags } from "../../lib/text/skill-tag.ts";
import { parsePart, refuse } from "../../suite/parse.ts";
import { importTasks, openSource } from "../../suite/sources/index.ts";
import { caseOf } from "../../suite/sources/plugin-eval.ts";
import { taskSchema } from "../../suite/task-schema.ts";
import type { Tree } from "../../suite/tree.ts";

/** A file of another tool's tasks. */
export interface EvalFile {
  path: string;
  ids: string[];
  /** The skill that it tests, if it tests one. */
  skill?: string;
  /** The skills that its checks name. */
  needs: string[];
  isJudged: boolean;
}

const USUAL_NAMES =
  /(^|\/)(evals\.json|[\w-]*trigger[\w-]*\.json|eval[_-](set|queries)\.json|evaluations?\.xml|evals?\/[^/]+\.(json|xml)|evals\/.+\/(prompt\.md|case\.yaml))$/;
const RESULTS = /(^|\/)(evals\/results|iteration-\d+)\//;

/** Those that load, even with no case yet. Each that does not gets a note. */
export async function findEvalFiles(
  tree: Tree,
  files: string[],
  examples: string[],
  notes: string[],
): Promise<EvalFile[]> {
  const isExample = withinAny(examples);
  const candidates = files.filter((path) => USUAL_NAMES.test(path) && !RESULTS.test(path) && !isExample(path));
  const found: EvalFile[] = [];
  for (const path of new Map(candidates.map((each) => [caseOf(each), each])).values()) {
    try {
      const file = await readEvalFile(tree, path, notes);
      if (file) found.push(file);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      notes.push(`Skipped ${formatPlace(error.place ?? { file: path })}: ${error.problem.split("\n", 1)[0]}`);
    }
  }
  return found;
}

async function readEvalFile(tree: Tree, path: string, notes: string[]): Promise<EvalFile | undefined> {
  const said: string[] = [];
  const file = openSource(tree, tree.find(path, "file", { file: path }), {
    withhold: () => {},
    note: (text) => said.push(text),
  });
  const imported = await importTasks(file);
  if (imported?.length === 0 && said.length > 0) {
    notes.push(`Skipped ${posix.dirname(path)}: ${said.at(-1)}.`);
    return undefined;
  }
  if (!imported) return undefined;
  const ids = new Set<string>();
  const tasks = imported.map(({ task, part }) => {
    if (ids.has(task.id)) throw refuse(part, ["id"], `duplicate id "${task.id}". Give each case its own.`);
    ids.add(task.id);
    return parsePart(taskSchema, task, part);
  });
  const checks = tasks.flatMap(({ rubric }) => rubric);
  return {
    path,
    ids: [...ids],
    skill: skillOfTags(tasks[0]?.tags ?? []),
    needs: [...new Set(checks.flatMap(skillsNamedBy))],
    isJudged: checks.some((check) => "judge" in check),
  };
}
