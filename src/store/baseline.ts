import { FIGURES } from "../decide/metrics.ts";
import type { Counts, Stored } from "../decide/model.ts";
import { totalOf } from "../decide/stats/counts.ts";
import { sum } from "../decide/stats/sums.ts";
import { sortedSet, once } from "../lib/collections.ts";
import type { Acceptance, Break, Decay, Means, StoredRun, StoredTask } from "./format.ts";

/** How much of the past a baseline holds. A task's window closes once it has `trials`; the spare runs allow for errors. */
interface WindowSize {
  runs: number;
  trials: number;
}

/** Short, so that the gate follows the branch. */
export const GATE_SPAN: WindowSize = { runs: 16, trials: 10 };
/** Longer, so that `record` does not take the end of a lucky streak for a break. */
export const RECORD_SPAN: WindowSize = { runs: 40, trials: 30 };

export type TaskKey = Pick<StoredTask, "id" | "fingerprint">;

export interface Baseline {
  /** The newest run that counts. */
  latest: StoredRun | undefined;
  /** The task's recent trials under this treatment and this fingerprint. */
  of(treatment: string, task: TaskKey): Stored | undefined;
  /** The same without the figures. */
  counts(treatment: string, task: TaskKey): Counts | undefined;
  /** The task's newest entry under this treatment and this fingerprint. */
  entry(treatment: string, task: TaskKey): StoredTask | undefined;
  /** Guarded tasks that broke, and are neither mended nor accepted. */
  broken: Map<string, Break>;
  decay: Decay | null;
}

interface Entry {
  run: string;
  treatment: string;
  task: StoredTask;
}

/**
 * The stored baseline is a view of the newest runs, given oldest first. It depends on which runs there are and never
 * on the order in which they arrived, so stores merge by taking every file of both.
 */
export function baselineOf(stored: readonly StoredRun[], span = GATE_SPAN): Baseline {
  const recent = stored.slice(-span.runs);
  const runs = recent.filter((run) => !run.late);
  const latest = runs.at(-1);
  const entries = entriesOf(runs);
  const find = (treatment: string, { id, fingerprint }: TaskKey): Entry[] =>
    (entries.get(id) ?? []).filter((entry) => entry.treatment === treatment && entry.task.fingerprint === fingerprint);
  return {
    latest,
    of: (treatment, task) => pool(windowOf(find(treatment, task), span)),
    counts: (treatment, task) => countsIn(windowOf(find(treatment, task), span)),
    entry: (treatment, task) => find(treatment, task)[0]?.task,
    broken: standingBreaks(latest, recent),
    decay: latest?.decay ?? null,
  };
}

export function accepts(accepted: Acceptance | null, task: string): boolean {
  return accepted !== null && (accepted.all || accepted.tasks.includes(task));
}

/** What two arms are compared by: a warm prompt cache would favour one of them. */
export function comparableCost(means: Means): number | null {
  return means.uncachedCostUsd ?? means.costUsd;
}

/** The mean for one trial over several runs, where any of them knows it. */
export function meanOver(tasks: readonly StoredTask[], figure: (means: Means) => number | null): number | null {
  const told = tasks.filter(({ means }) => figure(means) !== null);
  const trials = sum(told.map(({ kept }) => kept.trials));
  return trials > 0 ? sum(told.map(({ means, kept }) => figure(means)! * kept.trials)) / trials : null;
}

/** Each task's entries by its id, the newest first. */
function entriesOf(runs: readonly StoredRun[]): Map<string, Entry[]> {
  const entries = new Map<string, Entry[]>();
  for (const { id: run, arm, control } of runs.toReversed()) {
    for (const { treatment, tasks } of control ? [arm, control] : [arm]) {
      for (const task of tasks) once(entries, task.id, () => []).push({ run, treatment, task });
    }
  }
  return entries;
}

/** The newest run says when the task last changed, so an older run's finding cannot override it. */
function windowOf(entries: readonly Entry[], span: WindowSize): StoredTask[] {
  const since = entries[0]?.task.since ?? null;
  const window: StoredTask[] = [];
  let trials = 0;
  for (const { run, task } of entries) {
    if (trials >= span.trials || run < (since ?? "")) break;
    if (task.since !== since) continue;
    window.push(task);
    trials += task.kept.trials;
  }
  return window;
}

function countsIn(window: readonly StoredTask[]): Counts | undefined {
  const counts = totalOf(window.map(({ kept }) => kept));
  return counts.trials > 0 ? counts : undefined;
}

function pool(window: readonly StoredTask[]): Stored | undefined {
  const stored: Stored | undefined = countsIn(window);
  if (!stored) return undefined;
  for (const figure of FIGURES) stored[figure] = meanOver(window, (means) => means[figure]);
  const breached = sortedSet(window.flatMap((task) => task.breached));
  return breached.length > 0 ? { ...stored, breached } : stored;
}

/** The run that carries an acceptance may land after the next merge's run has found the same break. */
function standingBreaks(latest: StoredRun | undefined, runs: readonly StoredRun[]): Map<string, Break> {
  const standing = new Map<string, Break>();
  for (const { id, broken } of latest?.arm.tasks ?? []) {
    if (broken && !runs.some((run) => run.id > broken.after && accepts(run.accepted, id))) standing.set(id, broken);
  }
  return standing;
}
