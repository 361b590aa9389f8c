import { isGuarded } from "../../decide/guarded.ts";
import { totalOf } from "../../decide/stats/counts.ts";
import { type Estimate, meanRate } from "../../decide/stats/intervals.ts";
import { mean } from "../../decide/stats/sums.ts";
import { groupBy } from "../../lib/collections.ts";
import { alertsOf } from "../../store/alerts.ts";
import { type Baseline, baselineOf, comparableCost } from "../../store/baseline.ts";
import type { Runs } from "../../store/folder.ts";
import type { Decay, Means, StoredArm, StoredRun } from "../../store/format.ts";
import { changesOf, eventsOf, isComparable, sameAgent } from "./changes.ts";
import type { History, Point, TaskTrend } from "./model.ts";
import { rolling } from "./rolling-window.ts";

export function buildHistory(suite: string, branch: string, { runs, warnings }: Runs): History {
  const baseline = baselineOf(runs);
  return {
    format: 1,
    suite,
    branch,
    runs: pointsOf(runs),
    tasks: tasksOf(runs, baseline),
    decay: baseline.decay && locate(baseline.decay, runs),
    alerts: alertsOf(baseline),
    warnings,
  };
}

function pointsOf(runs: readonly StoredRun[]): Point[] {
  let segment = 0;
  const placed = runs.map((run, index) => {
    const before = runs[index - 1];
    if (before && !isComparable(before.arm, run.arm)) segment++;
    return { run, segment };
  });
  const windows = rolling(placed, (each) => each.segment);
  let judged: StoredRun | undefined;
  return placed.map(({ run, segment }, index) => {
    const window = windows[index]?.map((each) => each.run) ?? [];
    const { arm, control } = run;
    const controls = window.flatMap((each) =>
      control && each.control && sameAgent(control, each.control) ? each.control : [],
    );
    const events = eventsOf(judged, run);
    if (!run.late) judged = run;
    return {
      commit: run.commit,
      workingTree: run.workingTree,
      committedAt: run.committedAt,
      recordedAt: run.startedAt,
      version: run.suite.version,
      treatment: arm.treatment,
      model: arm.model,
      segment,
      passRate: meanRate(arm.tasks.map(({ planned }) => planned))?.value ?? null,
      trend: pooledRate(window.map((each) => each.arm)),
      control: control && { treatment: control.treatment, trend: pooledRate(controls)?.value ?? null },
      costUsd: meanOfTasks(arm, comparableCost),
      tokens: meanOfTasks(arm, ({ tokens }) => tokens),
      seconds: meanOfTasks(arm, ({ seconds }) => seconds),
      spent: { trials: run.spent.trials, costUsd: run.spent.costUsd },
      changes: changesOf(runs[index - 1], run),
      events,
    };
  });
}

function pooledRate(arms: readonly StoredArm[]): Estimate | null {
  const entries = arms.flatMap(({ tasks }) => tasks);
  const byTask = groupBy(entries, ({ id }) => id).values();
  return meanRate(Array.from(byTask, (runs) => totalOf(runs.map(({ planned }) => planned))));
}

function meanOfTasks({ tasks }: StoredArm, figure: (means: Means) => number | null): number | null {
  return mean(tasks.flatMap(({ means }) => figure(means) ?? []));
}

/** A task's line outlives changes to other tasks. */
function tasksOf(runs: readonly StoredRun[], baseline: Baseline): TaskTrend[] {
  const trends = new Map<string, TaskTrend & { arm: StoredArm; fingerprint: string | null }>();
  for (const [index, { arm }] of runs.entries()) {
    for (const { id, fingerprint, holdout, planned } of arm.tasks) {
      const before = trends.get(id);
      const points = before?.points ?? [];
      const goesOn = !before || (before.fingerprint === fingerprint && sameAgent(before.arm, arm));
      points.push([index, (points.at(-1)?.[1] ?? 0) + Number(!goesOn), planned.passed, planned.trials]);
      trends.set(id, { id, status: "removed", holdout, stored: null, points, arm, fingerprint });
    }
  }
  const current = new Set(baseline.latest?.arm.tasks.map(({ id }) => id));
  return [...trends.values()].map(({ arm, fingerprint, ...trend }) => {
    if (!current.has(trend.id)) return trend;
    const stored = baseline.counts(arm.treatment, { id: trend.id, fingerprint });
    const status = baseline.broken.has(trend.id) ? "broken" : isGuarded(stored) ? "guarded" : "unguarded";
    return { ...trend, status, stored: stored ?? null };
  });
}

function locate({ best, recent }: Decay, runs: readonly StoredRun[]): History["decay"] {
  const at = (id: string): number =>
    Math.max(
      0,
      runs.findLastIndex((run) => run.id <= id),
    );
  const span = ({ first, last, passRate }: Decay["best"]) => ({ from: at(first), to: at(last), passRate });
  return { best: span(best), recent: span(recent) };
}
