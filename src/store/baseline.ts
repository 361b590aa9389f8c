import { FIGURES } from "../decide/metrics.ts";
import type { Counts, Stored } from "../decide/model.ts";
import { totalOf } from "../decide/stats/counts.ts";
import { sum } from "../decide/stats/sums.ts";
import { sortedSet, once } from "../lib/collections.ts";
import type { Acceptance, Break, Decay, Means, StoredArm, StoredRun, StoredTask } from "./format.ts";

/** How much of the past a baseline holds. A task's window closes once it has `trials`; the spare runs allow for errors. */
interface WindowSize {
  runs: number;
  trials: number;
  /** It stays open up to this many while the model has been shown the same. */
  unchanged: number;
}

/** Short, so that the gate follows the branch. */
export const GATE_SPAN: WindowSize = { runs: 16, trials: 10, unchanged: 30 };
/** Longer, so that `record` does not take the end of a lucky streak for a break. */
export const RECORD_SPAN: WindowSize = { runs: 40, trials: 30, unchanged: 30 };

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
  /** Guarded tasks that broke, and are neither fixed nor accepted. */
  broken: Map<string, Break>;
  /** The critical checks that each task of the newest run has breached within its window. */
  breaching: { id: string; checks: string[]; holdout: boolean }[];
  decay: Decay | null;
}

interface Entry {
  run: string;
  arm: StoredArm;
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
    (entries.get(id) ?? []).filter(
      (entry) => entry.arm.treatment === treatment && entry.task.fingerprint === fingerprint,
    );
  return {
    latest,
    of: (treatment, task) => pool(windowOf(find(treatment, task), span)),
    counts: (treatment, task) => countsIn(windowOf(find(treatment, task), span)),
    entry: (treatment, task) => find(treatment, task)[0]?.task,
    broken: standingBreaks(latest, recent),
    breaching: (latest?.arm.tasks ?? []).flatMap((task) => {
      const checks = breachedIn(windowOf(find(latest!.arm.treatment, task), span));
      return checks.length > 0 ? [{ id: task.id, checks, holdout: task.holdout }] : [];
    }),
    decay: latest?.decay ?? null,
  };
}

export function accepts(accepted: Acceptance | null, task: string): boolean {
  return accepted !== null && (accepted.all || accepted.tasks.includes(task));
}

const AGENT_FIELDS = ["agent", "model", "agentVersion"] as const;
export type AgentKey = Pick<StoredArm, (typeof AGENT_FIELDS)[number]>;

/** What one side does not know is taken to be the same. */
export function isSameAgent(a: AgentKey, b: AgentKey): boolean {
  return AGENT_FIELDS.every((key) => a[key] === null || b[key] === null || a[key] === b[key]);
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
    for (const each of control ? [arm, control] : [arm]) {
      for (const task of each.tasks) once(entries, task.id, () => []).push({ run, arm: each, task });
    }
  }
  return entries;
}

/** The newest run says when the task last changed, so an older run's finding cannot override it. */
function windowOf(entries: readonly Entry[], span: WindowSize): Entry[] {
  const since = entries[0]?.task.since ?? null;
  const window: Entry[] = [];
  let trials = 0;
  let isUnchanged = true;
  for (const [at, entry] of entries.entries()) {
    const { run, task } = entry;
    isUnchanged &&= at === 0 || sawTheSame(entries[at - 1]!, entry);
    if (trials >= (isUnchanged ? span.unchanged : span.trials) || run < (since ?? "")) break;
    if (task.since !== since) continue;
    window.push(entry);
    trials += task.kept.trials;
  }
  return window;
}

/** The code was the same, or replay cleared the task at the newer run, which then has no trials of it. */
function sawTheSame(newer: Entry, older: Entry): boolean {
  const isSameCode = newer.arm.fingerprint !== null && newer.arm.fingerprint === older.arm.fingerprint;
  return isSameAgent(newer.arm, older.arm) && (isSameCode || newer.task.planned.trials === 0);
}

function countsIn(window: readonly Entry[]): Counts | undefined {
  const counts = totalOf(window.map(({ task }) => task.kept));
  return counts.trials > 0 ? counts : undefined;
}

function breachedIn(window: readonly Entry[]): string[] {
  return sortedSet(window.flatMap(({ task }) => task.breached));
}

/** Figures follow the model and the agent's release, so they come only from the newest trials' own. */
function pool(window: readonly Entry[]): Stored | undefined {
  const stored: Stored | undefined = countsIn(window);
  if (!stored) return undefined;
  const newest = window.find(({ task }) => task.kept.trials > 0)!.arm;
  const alike = window.filter(({ arm }) => isSameAgent(arm, newest)).map(({ task }) => task);
  for (const figure of FIGURES) stored[figure] = meanOver(alike, (means) => means[figure]);
  const breached = breachedIn(window);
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
