import { countsByTask } from "../decide/attempts.ts";
import { InputError } from "../lib/input/errors.ts";
import type { Run } from "../results/model.ts";
import { baselineOf } from "./baseline.ts";
import { positionOf } from "./position.ts";
import { defaultBranch } from "./read.ts";
import { type AcceptOptions, acceptanceOf, readRecent, storeRun } from "./record.ts";

export interface RecordTrialsOptions extends AcceptOptions {
  /** The store's folder. */
  dir: string;
  branch?: string | undefined;
  commit?: string | null | undefined;
  /** Orders the run among the others. Without it, the time at which the run started does. */
  committedAt?: Date | undefined;
  workingTree?: boolean;
}

/** Stores trials that another tool ran, of one system. Gives the run back with what `record` would have said of it. */
export function recordTrials(run: Run, options: RecordTrialsOptions): Run {
  const { dir, commit = null, committedAt, workingTree = false } = options;
  const arms = Object.keys(run.header.arms);
  const [arm] = arms;
  if (arm === undefined || arms.length > 1) {
    throw new InputError(`Only one system's results can be stored at a time, and these have ${arms.length}. Name one.`);
  }
  const suite = run.header.suite.name;
  const branch = options.branch ?? defaultBranch(dir, suite);
  const history = readRecent(dir, suite, branch);
  const position = positionOf(run.header, { branch, commit, committedAt, workingTree }, history.runs);
  const baseline = baselineOf(position.earlier);
  const treatment = run.header.arms[arm]?.treatment ?? arm;
  const header = {
    ...run.header,
    kind: "record" as const,
    tasks: run.header.tasks.map((task) => ({ ...task, stored: baseline.of(treatment, task) })),
    warnings: [...run.header.warnings, ...history.warnings],
  };
  const tried = countsByTask(run.trials, arm);
  const undone = header.tasks.map(({ id }) => id).filter((id) => !tried.has(id));
  const { seconds } = run.ending;
  const accepted = acceptanceOf(options, header.tasks);
  const decision = storeRun(dir, position, { header, trials: run.trials, arm, accepted, seconds, undone });
  return { ...run, header, ending: { decision, seconds, undone: undone.length } };
}
