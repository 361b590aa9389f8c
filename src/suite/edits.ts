import { isDeepStrictEqual } from "node:util";
import type { Suite, Task } from "./model.ts";

/** What a change does to the suite itself, a sentence for each edit. */
export function editsOf(base: Suite, head: Suite): string[] {
  const settings = {
    library: [base.library?.fingerprint, head.library?.fingerprint],
    ...pairs(base, head, ["judge", "fallback", "prices"]),
    ...pairs(base, head, ["treatment", "control"], "gate."),
    ...pairs(base.policy, head.policy, Object.keys(base.policy), "gate."),
    ...pairs(base.run, head.run, ["concurrency", "retries", "sandbox", "readable"], "run."),
    "run.timeout": [base.run.timeoutMs, head.run.timeoutMs],
  };
  const treatments = Object.values(base.treatments).flatMap((before) => {
    const after = head.treatments[before.name];
    if (!after) return [`Removes the treatment \`${before.name}\`.`];
    const keys = differing(pairs(before, after, ["paths", "ignore", "secrets"]));
    return keys.map((key) => `Changes \`${key}\` of the treatment \`${before.name}\`.`);
  });
  const changedSettings = differing(settings);
  return [
    ...(base.path === head.path ? [] : [`Moves the suite from \`${base.path}\` to \`${head.path}\`.`]),
    ...(base.name === head.name ? [] : [`Renames the suite from \`${base.name}\` to \`${head.name}\`.`]),
    ...changedSettings.map((key) => `Changes \`${key}\`.`),
    ...treatments,
    ...taskEdits(base.tasks, head.tasks, changedSettings),
  ];
}

/** The head's tasks that the base lacks, or has in another form. */
export function newAndEdited(base: Suite, head: Suite): Task[] {
  const before = new Map(base.tasks.map((task) => [task.id, task.fingerprint]));
  return head.tasks.filter((task) => before.get(task.id) !== task.fingerprint);
}

const TASK_PARTS = [
  "prompt",
  "turns",
  "user",
  "rubric",
  "passAt",
  "faults",
  "mocks",
  "env",
  "services",
  "setup",
  "tags",
  "difficulty",
  "holdout",
];
const IN_EVERY_TASK = ["judge", "fallback", "run.timeout"];

function taskEdits(base: Task[], head: Task[], changedSettings: string[]): string[] {
  const [before, after] = [base, head].map((tasks) => new Map(tasks.map((task) => [task.id, task])));
  const explained = changedSettings.some((key) => IN_EVERY_TASK.includes(key));
  const edited = head.flatMap((task) => {
    const old = before!.get(task.id);
    if (!old) return [];
    const parts = differing(pairs(old, task, TASK_PARTS));
    if (parts.length === 0 && !explained && old.ownFingerprint !== task.ownFingerprint) {
      parts.push(old.timeoutMs === task.timeoutMs ? "files" : "timeout");
    }
    return parts.length === 0 ? [] : [`Edits the ${parts.join(" and ")} of the task \`${task.id}\`.`];
  });
  return [
    ...base.filter(({ id }) => !after!.has(id)).map(({ id }) => `Removes the task \`${id}\`.`),
    ...edited,
    ...head.filter(({ id }) => !before!.has(id)).map(({ id }) => `Adds the task \`${id}\`.`),
  ];
}

type Pairs = Record<string, unknown[]>;

function pairs(before: object, after: object, keys: string[], prefix = ""): Pairs {
  return Object.fromEntries(keys.map((key) => [prefix + key, [Reflect.get(before, key), Reflect.get(after, key)]]));
}

function differing(all: Pairs): string[] {
  return Object.keys(all).filter((key) => !isDeepStrictEqual(all[key]![0], all[key]![1]));
}
