import { formatPlace, placed } from "../lib/input/errors.ts";
import { isWithin } from "../lib/input/paths.ts";
import { MOST_TASKS, expandDataset } from "./dataset/expand.ts";
import type { TaskEntry } from "./entries.ts";
import { fingerprintOfTask } from "./fingerprint.ts";
import type { Task } from "./model.ts";
import { refuse } from "./parse.ts";
import { derive } from "./perturb/derive.ts";
import type { RawSuite } from "./schema.ts";
import { gatherFiles } from "./task-files.ts";
import type { TaskFolder } from "./task-folders.ts";
import type { RawTask } from "./task-schema.ts";
import type { Tree } from "./tree.ts";

/** What the rest of the suite adds to each task. */
export interface Surroundings extends RawSuite {
  /** Called for each file or folder that would give an answer away. */
  withhold(tree: Tree, path: string): void;
  onFolder(tree: Tree, folder: TaskFolder): void;
  answerKeysIn(tree: Tree): string[];
  /** Called with the files and folders that a task's `files` come from. */
  onFiles(tree: Tree, paths: string[]): void;
}

/** The fingerprints lack the library, which is only known once the tasks have said what it must not contain. */
export async function loadTasks(entries: AsyncIterable<TaskEntry>, around: Surroundings): Promise<Task[]> {
  const tasks = new Map<string, Task>();
  for await (const entry of entries) {
    refuseUnanswerable(entry, around);
    for (const raw of await expand(entry, around)) {
      const earlier = tasks.get(raw.id);
      if (earlier) {
        const problem = `duplicate id "${raw.id}": it is already used at ${formatPlace(earlier.place)}. Give each task its own.`;
        throw refuse(entry.part, ["id"], problem);
      }
      if (tasks.set(raw.id, taskOf(raw, entry, around)).size > MOST_TASKS) {
        throw refuse(entry.part, [], `the suite has more than ${MOST_TASKS} tasks. Split it, or sample its datasets.`);
      }
    }
  }
  return [...tasks.values()];
}

function refuseUnanswerable({ task, part }: TaskEntry, { judge }: Surroundings): void {
  const provider = (model: string): string => model.split("/")[0]!;
  if (task.user && (!judge || provider(task.user.model ?? judge.model) !== provider(judge.model))) {
    const advice = judge ? `Choose a model of ${provider(judge.model)}.` : "Add `judge: { model: provider/name }`.";
    throw refuse(part, ["user"], `${part.label} has a \`user\`, whom the judge's provider plays. ${advice}`);
  }
  const judged = task.rubric.findIndex((check) => "judge" in check);
  if (judged < 0 || judge) return;
  const advice = "Add `judge: { model: provider/name }`.";
  throw refuse(part, ["rubric", judged], `${part.label} has a judge check, but the suite has no judge. ${advice}`);
}

async function expand({ task, part, tree }: TaskEntry, around: Surroundings): Promise<RawTask[]> {
  let rows = [task];
  if (task.dataset) {
    const file = tree.find(task.dataset.file, "file", part.file.placeOf([...part.path, "dataset"]));
    around.withhold(tree, file);
    rows = await expandDataset(task, { path: tree.absolute(file), shownAs: tree.prefix + file });
  }
  try {
    return rows.flatMap((row) => [row, ...derive(row)]);
  } catch (error) {
    throw placed(error, part.file.placeOf([...part.path, "perturb"]));
  }
}

function taskOf(raw: RawTask, { part, tree }: TaskEntry, around: Surroundings): Task {
  const files =
    raw.files === undefined
      ? undefined
      : gatherFiles(raw.files, tree, part.file.placeOf([...part.path, "files"]), around.answerKeysIn(tree));
  if (files) around.onFiles(tree, files.paths);
  const [hidden, solution] = (["hidden", "solution"] as const).map((key) => {
    const path = raw[key];
    if (path === undefined) return undefined;
    const place = part.file.placeOf([...part.path, key]);
    const found = tree.find(path, "folder", place);
    around.withhold(tree, found);
    const folder = tree.folderAt(found);
    around.onFolder(tree, { key, path: found, linked: folder.linked, place });
    return { ...folder, found };
  });
  const shows = (answer: string): boolean =>
    files!.paths.some((path) => isWithin(path, answer) || (tree.snapshot.files.has(path) && isWithin(answer, path)));
  if (files && [hidden, solution].some((answer) => answer && shows(answer.found))) {
    throw refuse(
      part,
      ["files"],
      "`files` contains this task's `hidden` or `solution`, so the agent would see it. Keep them apart.",
    );
  }
  const { id, prompt, tags, difficulty, holdout, rubric, passAt, faults, derivedFrom, checkEnv = {} } = raw;
  const timeoutMs = raw.timeout ?? around.run.timeout;
  return {
    id,
    prompt,
    turns: raw.turns,
    user: raw.user,
    rubric,
    faults,
    mocks: raw.mocks,
    trigger: raw.trigger,
    env: raw.env,
    services: raw.services,
    setup: raw.setup,
    checkEnv,
    timeoutMs,
    tags,
    difficulty,
    holdout,
    passAt,
    derivedFrom,
    files: files?.dir,
    hidden: hidden?.dir,
    solution: solution?.dir,
    hashes: { files: files?.hash, hidden: hidden?.hash },
    place: part.file.placeOf(part.path),
    fingerprint: fingerprintOfTask(raw, { timeoutMs, files: files?.hash, hidden: hidden?.hash }, around),
  };
}
