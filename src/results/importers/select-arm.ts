import { lostOf, outcomesOf } from "../../decide/attempts.ts";
import type { Stored } from "../../decide/model.ts";
import { summarise } from "../../decide/summary.ts";
import { groupBy, known } from "../../lib/collections.ts";
import { InputError } from "../../lib/input/errors.ts";
import { suggest } from "../../lib/input/names.ts";
import type { ArmInfo, TaskInfo, TrialRecord } from "../model.ts";
import { type ImportedRun, blankArm } from "./assemble.ts";

/** One arm's trials, out of a run that may have several. */
export interface ImportedArm {
  name: string;
  info: ArmInfo;
  /** The run's tasks that this arm has trials of, or was meant to have. */
  tasks: Map<string, ImportedArmTask>;
  trials: TrialRecord[];
  run: ImportedRun;
}

export interface ImportedArmTask {
  info: TaskInfo;
  summary: Stored;
  /** Of the trials that have one. A stored baseline has only their mean. */
  scores?: number[] | undefined;
  /** Trials that ended in errors alone. */
  lost: number;
}

/** `flag` is what the user adds to choose among several arms. */
export function selectArm(
  run: ImportedRun,
  wanted: string | undefined,
  { file, flag }: { file: string; flag: string },
): ImportedArm {
  const names = armNames(run);
  // The trials of a gate that say something of its commit are the candidate's.
  const name = wanted ?? (names.length === 1 ? names[0] : names.find((each) => each === "candidate"));
  if (name === undefined) {
    throw new InputError(
      `this has ${names.length} systems. Choose one with ${flag}: ${names.slice(0, 20).join(", ")}`,
      { file },
    );
  }
  if (!names.includes(name)) throw new InputError(`there is no system "${name}". ${suggest(name, names)}`, { file });

  const trials = run.trials.filter((trial) => trial.arm === name);
  const outcomes = groupBy(outcomesOf(trials), (trial) => trial.task);
  const lost = groupBy(lostOf(trials), (trial) => trial.task);
  const tasks = new Map<string, ImportedArmTask>();
  for (const { stored: _, storedControl: __, ...task } of run.header.tasks) {
    if (run.header.kind === "table" && !outcomes.has(task.id) && !lost.has(task.id)) continue;
    const fingerprint = run.fingerprints ? (run.fingerprints.get(name)?.get(task.id) ?? null) : task.fingerprint;
    const done = outcomes.get(task.id) ?? [];
    const summary = summarise(done);
    const scores = summary.score == null ? undefined : known(done.map(({ score }) => score));
    tasks.set(task.id, { info: { ...task, fingerprint }, summary, scores, lost: lost.get(task.id)?.length ?? 0 });
  }
  return { name, info: run.header.arms[name] ?? blankArm({ treatment: name }), tasks, trials, run };
}

export function armNames({ header }: ImportedRun): string[] {
  return Object.keys(header.arms);
}

/** The treatment that the store keeps a side under. Another tool's system is named after its model, which may change. */
export function storedTreatment({ run, info }: ImportedArm, chosen: string | undefined): string {
  return run.header.kind === "table" && chosen === undefined ? "results" : info.treatment;
}
