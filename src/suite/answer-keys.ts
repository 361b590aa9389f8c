import { posix } from "node:path";
import { readPlugin } from "../agents/probe/plugin.ts";
import { isWithin } from "../lib/input/paths.ts";
import { findInside } from "../lib/process/confined.ts";
import type { Treatment } from "./model.ts";
import type { Tree } from "./tree.ts";

/** The names that other tools give to files of cases. */
export const EVAL_FILE = /^(([\w-]*[_-])?evals?([_-](set|queries|full))?\.json|evaluations?\.xml)$/i;
/** Where a skill keeps its own tests, which are not part of what it teaches. */
const TEST_FOLDER = /^(evals?|evaluations?|tests?|benchmarks?)$/i;

/** What contains the expected answers for a treatment's skills and plugins, whether or not the suite includes it. */
export function answerKeysOf(treatments: Treatment[], { snapshot }: Tree, suitePath: string): string[] {
  const plugins = [...new Set(treatments.flatMap((treatment) => treatment.plugins))];
  const named = new Set([
    ...treatments.flatMap(({ skills }) => skills),
    ...plugins.flatMap((plugin) => [plugin, ...readPlugin(snapshot.dir, plugin).skills]),
  ]);
  const owners = [...named].flatMap((owner) => {
    const found = findInside(snapshot.dir, owner);
    return "problem" in found ? owner : found.stats.isDirectory() ? found.path : [];
  });
  const elsewhere = keysAmong(snapshot.files.keys(), owners).filter(
    (key) => ![suitePath, ...owners].some((path) => isWithin(key, path)),
  );
  // An `evals` folder that does not exist yet is listed too, so that adding it does not change an arm.
  const own = owners
    .map((owner) => posix.join(owner, "evals"))
    // A suite's own folder may contain its agent and its services, which must stay.
    .map((folder) => (isWithin(folder, suitePath) ? posix.join(folder, "evals.json") : folder));
  return [...new Set([...own, ...elsewhere])];
}

/**
 * Eval files at the top of a skill or of its test folders, the `evals` folder of a copy of the skill or of a test
 * folder with its name, and the results that skill-creator writes beside it.
 */
function keysAmong(files: Iterable<string>, owners: string[]): string[] {
  const [folders, names] = [new Set(owners), new Set(owners.map((owner) => posix.basename(owner)))];
  const keyOf = (file: string): string | undefined => {
    const [, results, resultsOf = ""] = /^((?:.*\/)?([^/]+)-workspace)\/iteration-\d+\//.exec(file) ?? [];
    if (names.has(resultsOf)) return results;
    if (!EVAL_FILE.test(posix.basename(file))) return undefined;
    const folder = posix.dirname(file);
    const [name, parent] = [posix.basename(folder), posix.dirname(folder)];
    if (/^evals$/i.test(name) && parent !== "." && names.has(posix.basename(parent))) return folder;
    return folders.has(folder) || (TEST_FOLDER.test(name) && folders.has(parent)) ? file : undefined;
  };
  return [...new Set([...files].flatMap((file) => keyOf(file) ?? []))];
}
