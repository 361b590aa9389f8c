import { countsByTask } from "../decide/attempts.ts";
import type { Decision } from "../decide/model.ts";
import { InputError } from "../lib/input/errors.ts";
import type { Run } from "../results/model.ts";
import { type Recording, advance } from "./advance.ts";
import { baselineOf } from "./baseline.ts";
import { DECAY_RUNS } from "./decay.ts";
import { findingsOf } from "./findings.ts";
import { type Runs, readRuns, writeRun } from "./folder.ts";
import type { Acceptance } from "./format.ts";
import { type Origin, positionOf, type Position } from "./position.ts";
import { defaultBranch } from "./read.ts";

/** Regressions that were let in on purpose. Their drop is stored as the new level, and raises no alert. */
export interface AcceptOptions {
  /** Task ids. */
  accept?: string[] | undefined;
  /** Every task, a collapse of the suite included. */
  acceptAll?: boolean | undefined;
  acceptedBy?: string | undefined;
}

/** As much of one branch's own history as a new run is compared with. */
export function readRecent(dir: string, suite: string, branch: string): Runs {
  return readRuns({ dir, suite, branch, exact: true, last: DECAY_RUNS });
}

/** Adds a finished run to the store, and says what it found. An outage or a collapse is left out of the baseline. */
export function storeRun(dir: string, position: Position, recording: Recording): Decision {
  const run = advance(position, recording);
  const { decision, excluded } = findingsOf(run, position, recording);
  writeRun(dir, { ...run, excluded });
  return decision;
}

export function acceptanceOf(options: AcceptOptions, known: readonly { id: string }[]): Acceptance | null {
  const named = new Set(options.accept);
  const tasks = known.map(({ id }) => id).filter((id) => named.has(id));
  const all = options.acceptAll ?? false;
  return all || tasks.length > 0 ? { tasks, all, by: options.acceptedBy ?? null } : null;
}

export interface RecordTrialsOptions extends AcceptOptions, Partial<Origin> {
  /** The store's folder. */
  dir: string;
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
