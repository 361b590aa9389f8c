import { lstatSync, readFileSync } from "node:fs";
import { join, posix } from "node:path";
import escapeRegExp from "escape-string-regexp";
import { listTasks } from "../../decide/reasons/text.ts";
import { listFiles } from "../../git/snapshot.ts";
import { textsIn } from "../../lib/input/json.ts";
import { MEGABYTE } from "../../lib/input/text.ts";
import { pathsNamedBy } from "../../suite/arm.ts";
import type { Suite, Task, Treatment } from "../../suite/model.ts";
import type { DoctorFinding } from "./model.ts";

/** In characters. Shorter text turns up by chance, and a skill may well teach a line of code. */
const SHORTEST = { answer: 8, number: 4, content: 40 };
/** An answer that this many tasks expect is a label to choose from, not a secret. */
const LABEL_TASKS = 3;
const MAX_FILE_BYTES = MEGABYTE;
const SEARCHED_CHARACTERS = 200;

interface Expected {
  task: Task;
  text: string;
  /** The workspace's file that should come to hold it. The library's own copy of that file gives nothing away. */
  file?: string;
}

interface Readable {
  path: string;
  shown: string;
  inLibrary?: string;
}

/** Expected answers that the agent could read instead of working out. The findings never repeat them. */
export function leakedAnswers(suite: Suite, treatment: Treatment, source: string): DoctorFinding[] {
  const expected = secretOnes(suite.tasks.filter(({ derivedFrom }) => derivedFrom === undefined).flatMap(expectedOf));
  if (expected.length === 0) return [];
  // One pass over each file tells whether any answer could be in it.
  const any = new RegExp(expected.map(({ text }) => escapeRegExp(text.slice(0, SEARCHED_CHARACTERS))).join("|"));
  const findings = new Map<string, DoctorFinding>();
  for (const { path, shown, inLibrary } of readable(suite, treatment, source)) {
    const content = textOf(path);
    if (!any.test(content)) continue;
    for (const { task, text, file } of expected) {
      if (findings.has(task.id) || (file !== undefined && file === inLibrary) || !holds(content, text)) continue;
      const place = inLibrary === undefined ? `\`${shown}\`` : `the library's \`${shown}\``;
      const sentence = `The expected answer to ${listTasks([task])} appears in ${place}.`;
      findings.set(task.id, { kind: "leaked-answer", task: task.id, subject: shown, text: sentence });
    }
  }
  return [...findings.values()];
}

function expectedOf(task: Task): Expected[] {
  const texts = (values: unknown[]): string[] => textsIn(values).map(normalised);
  const answers = texts(
    task.rubric.flatMap((check) => ("answer" in check ? [check.answer.equals, check.answer.contains] : [])),
  );
  const { solution } = task;
  const contents = [
    ...task.rubric.flatMap((check) =>
      "file" in check
        ? texts([check.contains]).map((text) => ({ text, file: posix.normalize(String(check.file)) }))
        : [],
    ),
    ...(solution === undefined
      ? []
      : listFiles(solution).map((file) => ({ text: textOf(join(solution, file)), file }))),
  ];
  const prompt = normalised(task.prompt);
  return [
    ...answers
      .filter((text) => text.length >= (/\d/.test(text) ? SHORTEST.number : SHORTEST.answer))
      .map((text) => ({ text })),
    ...contents.filter(({ text }) => text.length >= SHORTEST.content),
  ]
    .filter(({ text }) => !prompt.includes(text))
    .map((each) => ({ ...each, task }));
}

function secretOnes(expected: Expected[]): Expected[] {
  const tasks = new Map<string, Set<string>>();
  for (const { text, task } of expected) tasks.set(text, (tasks.get(text) ?? new Set<string>()).add(task.id));
  return expected.filter(({ text }) => (tasks.get(text)?.size ?? 0) < LABEL_TASKS);
}

function readable({ library }: Suite, treatment: Treatment, source: string): Readable[] {
  const filesAt = (path: string): string[] =>
    lstatSync(join(source, path), { throwIfNoEntry: false })?.isDirectory()
      ? listFiles(join(source, path)).map((file) => posix.join(path, file))
      : [path];
  const offered = pathsNamedBy(treatment).flatMap(filesAt);
  return [
    ...offered.map((file) => ({ path: join(source, file), shown: file })),
    ...(library
      ? listFiles(library.dir).map((file) => ({ path: join(library.dir, file), shown: file, inLibrary: file }))
      : []),
  ];
}

/** As a whole word, so that `1200` is not found in `31200`. */
function holds(content: string, text: string): boolean {
  for (let at = content.indexOf(text); at >= 0; at = content.indexOf(text, at + 1)) {
    const edges = [content.charAt(at - 1) + text.charAt(0), text.slice(-1) + content.charAt(at + text.length)];
    if (!edges.some((edge) => /^\w\w$/.test(edge))) return true;
  }
  return false;
}

/** Empty for links and large files. */
function textOf(path: string): string {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  return stats?.isFile() && stats.size <= MAX_FILE_BYTES ? normalised(readFileSync(path, "utf8")) : "";
}

function normalised(text: string): string {
  return text.replaceAll(/\s+/g, " ").trim().toLowerCase();
}
