import type { Counts } from "../../decide/model.ts";
import { rateOf } from "../../decide/stats/counts.ts";
import { UNKNOWN, compact, dollars, duration, percent, plural, range, shortCommit } from "../../lib/text/format.ts";
// Shared by the terminal and the site, so it imports nothing of Node's.
import type { Tone } from "../scorecard/document.ts";
import type { History, Point, TaskTrend } from "./model.ts";

export const TASK_TONES: Record<TaskTrend["status"], Tone> = {
  broken: "bad",
  unguarded: "warn",
  guarded: "good",
  removed: "neutral",
};

export const GUARDED_MEANING = "A guarded task passes or scores well enough for the gate to detect a break.";

const FIGURES: { title: string; cell: (run: Point) => string }[] = [
  { title: "passed", cell: (run) => percent(run.passRate) },
  { title: "trend", cell: (run) => percent(run.trend?.value) },
  { title: "score", cell: (run) => percent(run.score) },
  { title: "control", cell: (run) => percent(run.control?.trend) },
  { title: "cost", cell: (run) => dollars(run.costUsd) },
  { title: "tokens", cell: (run) => compact(run.tokens) },
  { title: "time", cell: (run) => duration(run.seconds) },
];

/** The columns of a table of runs that any of them fills. */
export function columnsOf(runs: readonly Point[]): typeof FIGURES {
  return FIGURES.filter(({ cell }) => runs.some((run) => cell(run) !== UNKNOWN));
}

export function headlineOf({ suite, branch, runs, tasks }: History): string {
  const trend = runs.at(-1)?.trend;
  const broken = tasks.filter(({ status }) => status === "broken").length;
  const current = plural(tasks.filter(({ status }) => status !== "removed").length, "task");
  const parts = [
    endsInOutage({ runs }) && "the last run has no result",
    broken > 0 && `${broken} of ${current} ${broken === 1 ? "is" : "are"} broken`,
    trend && `${percent(trend.value)} of trials ${endsInOutage({ runs }) ? "passed before it" : "pass"}`,
  ];
  return `${suite} on ${branch}: ${parts.filter(Boolean).join("; ") || "no trial has a result"}`;
}

export function endsInOutage({ runs }: Pick<History, "runs">): boolean {
  return runs.at(-1)?.excluded === "outage";
}

/** A broken task's trials since its break, and any other's stored baseline. */
export function recentCounts({ sinceBreak, stored }: TaskTrend): Counts | null {
  return sinceBreak ?? stored;
}

/** What the headline's figure is based on. */
export function basisOf({ runs, tasks }: History): string {
  const last = runs.at(-1);
  if (!last?.trend) return "The last run has no outcome.";
  const current = plural(tasks.filter(({ status }) => status !== "removed").length, "task");
  const control =
    last.control?.trend == null
      ? ""
      : ` The control setup, ${last.control.treatment}, passes ${percent(last.control.trend)}.`;
  const score =
    last.scoreTrend === null
      ? ""
      : ` Their mean score (the weighted share of checks passed) is ${percent(last.scoreTrend)}.`;
  return `${plural(last.trend.n, "recent trial")} of ${current}; 95% interval ${range(last.trend, percent)}.${score}${control}`;
}

export function toneOf({ tasks, decay, runs }: History): Tone {
  return endsInOutage({ runs }) || tasks.some(({ status }) => status === "broken") ? "bad" : decay ? "warn" : "good";
}

/** A `+` marks a working tree that differed from the commit. */
export function commitOf({ commit, workingTree }: Point): string {
  return commit === null ? UNKNOWN : `${shortCommit(commit)}${workingTree ? "+" : ""}`;
}

export function dayOf({ recordedAt }: Point): string {
  return recordedAt.slice(0, 10);
}

export function notesOf({ changes, events }: Point): string {
  return [...changes, ...events].join("; ");
}

/** Those that need a look come first. */
export function worstFirst(tasks: readonly TaskTrend[]): TaskTrend[] {
  const rank = ({ status }: TaskTrend): number => Object.keys(TASK_TONES).indexOf(status);
  const rate = ({ stored }: TaskTrend): number => (stored ? rateOf(stored) : 0);
  return tasks.toSorted((one, other) => rank(one) - rank(other) || rate(one) - rate(other));
}
