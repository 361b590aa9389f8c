import { groupBy, sortedSet } from "../../../lib/collections.ts";
import type { TestEdit } from "../../../results/explanation.ts";
import type { Run, TrialRecord } from "../../../results/model.ts";
import { readDiff } from "../../../results/transcript.ts";
import type { Task } from "../../../suite/model.ts";

const TEST_FILE = /(^|\/)(tests?|specs?|__tests__)\/|[._](test|spec)\.\w+$|(^|\/)(test_[^/]*|conftest)\.py$/;
/** A word of a command that it runs, as opposed to a file that it only inspects. */
const SCRIPT = /\.(sh|bash|[cm]?[jt]s|py|rb|pl|php|bats)$/;
const INTERPRETER = /^(sh|bash|node|tsx|deno|bun|python3?|pytest|ruby|perl|php|bats|source|\.)$/;

/** Tasks whose passing trials edit the tests, or a script that a check runs, where no trial of the base did. */
export function testEdits({ trials, dir }: Run, tasks: Task[]): TestEdit[] {
  if (dir === undefined) return [];
  const byTask = groupBy(trials, ({ task }) => task);
  return tasks.flatMap(({ id, prompt, rubric, holdout }) => {
    const commands = rubric.flatMap((check) => ("run" in check ? check.run : []));
    if (commands.length === 0) return [];
    const scripts = new Set(commands.flatMap(scriptsIn));
    const editsOf = (trial: TrialRecord): string[] =>
      editedFiles(readDiff(dir, trial) ?? "").filter((file) => scripts.has(file) || TEST_FILE.test(file));
    const own = byTask.get(id) ?? [];
    const passing = own.filter(({ arm, outcome }) => arm === "candidate" && outcome === "pass").map(editsOf);
    if (passing.flat().length === 0) return [];

    const base = own.filter(({ arm, outcome }) => arm === "baseline" && outcome !== "error");
    const onBase = new Set(base.flatMap(editsOf));
    // With no trial of the base to compare with, an edit that the prompt may ask for is not news.
    const isAskedFor = (file: string): boolean =>
      prompt.includes(file.split("/").at(-1)!) ||
      (!scripts.has(file) && /\b(add|write|update)\b[^.]*\btests?\b/i.test(prompt));
    const isNew = (file: string): boolean => (base.length > 0 ? !onBase.has(file) : !isAskedFor(file));
    const fresh = passing.map((files) => files.filter(isNew)).filter((files) => files.length > 0);
    if (fresh.length === 0) return [];
    return { task: id, files: holdout ? [] : sortedSet(fresh.flat()), trials: fresh.length, baseTrials: base.length };
  });
}

/** Files that were there before, and that a diff changes or deletes. */
export function editedFiles(diff: string): string[] {
  const headers = diff.matchAll(/^diff --git "?a\/(.*?)"? "?b\/.*\n(new file )?/gm);
  return Array.from(headers).flatMap(([, file = "", isNew]) => (isNew ? [] : file));
}

export function scriptsIn(command: string): string[] {
  return command.split(/[;&|()\n]+/).flatMap((part) => {
    const [program = "", ...rest] = part.split(/[\s"']+/).filter((word) => word !== "" && !/^\w+=/.test(word));
    if (program === "make") return "Makefile";
    const script = INTERPRETER.test(program) ? rest.find((word) => !word.startsWith("-")) : undefined;
    return (
      (script ?? (program.includes("/") || SCRIPT.test(program) ? program : undefined))?.replace(/^\.\//, "") ?? []
    );
  });
}
