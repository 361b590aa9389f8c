import type { Counts, Stored } from "../decide/model.ts";
import { sum } from "../stats/intervals.ts";
import { type Acceptance, type Break, type Decay, FIGURES, type Means, type StoredArm, type StoredRun, type StoredTask } from "./format.ts";

/** A window closes once it holds this many trials. */
export const WINDOW_TRIALS = 10;
/** How many of the newest runs a baseline is read from: enough for a window, with room for errors and races. */
export const BASELINE_RUNS = 16;

export interface TaskKey {
  id: string;
  fingerprint: string | null;
}

export interface Baseline {
  /** The newest run that counts. */
  latest: StoredRun | undefined;
  /** The task's recent trials under this treatment and this fingerprint. */
  of(treatment: string, task: TaskKey): Stored | undefined;
  /** The task's newest entry under this treatment and this fingerprint. */
  entry(treatment: string, task: TaskKey): StoredTask | undefined;
  /** Guarded tasks that broke, and are neither mended nor accepted. */
  broken: Map<string, Break>;
  decay: Decay | null;
}

interface Entry {
  run: string;
  task: StoredTask;
}

/**
 * The stored baseline is a view of the newest runs, given oldest first. It depends on which runs there are and never
 * on the order in which they arrived, so stores merge by taking every file of both.
 */
export function baselineOf(stored: readonly StoredRun[]): Baseline {
  const recent = stored.slice(-BASELINE_RUNS);
  const runs = recent.filter((run) => !run.late);
  const latest = runs.at(-1);
  const entries = newestFirst(runs);
  const find = (treatment: string, task: TaskKey): Entry[] => entries.get(keyOf(treatment, task)) ?? [];
  return {
    latest,
    of: (treatment, task) => pool(windowOf(find(treatment, task))),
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
  let total = 0;
  let trials = 0;
  for (const { means, kept } of tasks) {
    const value = figure(means);
    if (value === null) continue;
    total += value * kept.trials;
    trials += kept.trials;
  }
  return trials > 0 ? total / trials : null;
}

export function totalOf(counts: readonly Counts[]): Counts {
  return { passed: sum(counts.map(({ passed }) => passed)), trials: sum(counts.map(({ trials }) => trials)) };
}

function newestFirst(runs: readonly StoredRun[]): Map<string, Entry[]> {
  const entries = new Map<string, Entry[]>();
  for (const run of runs) {
    const arms: StoredArm[] = run.control ? [run.control, run.arm] : [run.arm];
    for (const { treatment, tasks } of arms) {
      for (const task of tasks) {
        const key = keyOf(treatment, task);
        entries.set(key, [{ run: run.id, task }, ...(entries.get(key) ?? [])]);
      }
    }
  }
  return entries;
}

function keyOf(treatment: string, { id, fingerprint }: TaskKey): string {
  return JSON.stringify([treatment, id, fingerprint]);
}

/** The newest run says when the task last changed, so an older run's finding cannot override it. */
function windowOf(entries: readonly Entry[]): StoredTask[] {
  const since = entries[0]?.task.since ?? null;
  const window: StoredTask[] = [];
  let trials = 0;
  for (const { run, task } of entries) {
    if (trials >= WINDOW_TRIALS || run < (since ?? "")) break;
    if (task.since !== since) continue;
    window.push(task);
    trials += task.kept.trials;
  }
  return window;
}

function pool(window: readonly StoredTask[]): Stored | undefined {
  const stored: Stored = totalOf(window.map(({ kept }) => kept));
  if (stored.trials === 0) return undefined;
  for (const figure of FIGURES) stored[figure] = meanOver(window, (means) => means[figure]);
  const breached = [...new Set(window.flatMap((task) => task.breached))].sort();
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
