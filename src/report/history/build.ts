import { canBlockAlone } from "../../decide/guarded.ts";
import type { Counts } from "../../decide/model.ts";
import { differsFromPassRate } from "../../decide/scores.ts";
import { bare, totalOf } from "../../decide/stats/counts.ts";
import { meanRate } from "../../decide/stats/intervals.ts";
import { mean } from "../../decide/stats/sums.ts";
import { known } from "../../lib/collections.ts";
import { shortCommit } from "../../lib/text/format.ts";
import { seenOf } from "../../store/advance.ts";
import { alertsOf } from "../../store/alerts.ts";
import { type Baseline, baselineOf, comparableCost, meanOver } from "../../store/baseline.ts";
import type { Runs } from "../../store/folder.ts";
import type { Decay, Means, StoredArm, StoredRun, StoredTask } from "../../store/format.ts";
import { withKnownModels } from "../../store/known-models.ts";
import { brokenIn, changesOf, eventsOf, isComparable, isOutage, sameAgent } from "./changes.ts";
import type { History, Point, TaskPoint, TaskTrend } from "./model.ts";
import { type TaskWindow, TaskWindows, meanScore, plannedIn } from "./trend.ts";

export function buildHistory(suite: string, branch: string, { runs: stored, warnings }: Runs): History {
  const runs = withKnownModels(stored);
  const baseline = baselineOf(runs.filter(({ excluded }) => !excluded));
  const points = pointsOf(runs);
  const judged = runs.findLast((run) => !run.late && !isOutage(run));
  const broken = judged?.excluded ? brokenIn(judged) : new Set(baseline.broken.keys());
  const newest = runs.findLast(({ late }) => !late);
  return {
    format: 1,
    suite,
    branch,
    runs: points,
    tasks: tasksOf(runs, { baseline, judged, broken }),
    decay: baseline.decay && locate(baseline.decay, runs),
    alerts: [
      ...[...new Set(known([newest, judged]))].flatMap((run) => exclusionAlert(run)),
      ...alertsOf({ ...baseline, broken: new Map([...baseline.broken].filter(([id]) => broken.has(id))) }),
    ],
    warnings,
  };
}

function exclusionAlert({ excluded, commit, arm }: StoredRun): string[] {
  if (!excluded) return [];
  const run = commit === null ? "A run" : `The run of ${shortCommit(commit)}`;
  return [
    excluded.why === "outage"
      ? `${run} has no result: errors or the budget stopped it. The figures are from the runs before it.`
      : `${run} was kept out of the baseline: ${excluded.tasks.length} of ${arm.tasks.length} tasks broke at once. Fix them, or record with \`--accept-all\`.`,
  ];
}

function pointsOf(runs: readonly StoredRun[]): Point[] {
  let [segment, windows, controls] = [0, new TaskWindows(), new TaskWindows()];
  let [before, judged]: (StoredRun | undefined)[] = [];
  let last: Point | undefined;
  const isScored = runs.some(({ arm }) => arm.tasks.some(hasPartialScore));
  return runs.map((run) => {
    const { arm, control } = run;
    const own = { ...factsOf(run), ...eventsOf(judged, run) };
    // An outage says nothing of the code, and may not even know its model.
    if (isOutage(run)) {
      return {
        ...own,
        segment,
        ...figuresOf(arm.tasks.map((task) => [task])),
        passRate: null,
        score: null,
        scoreTrend: last?.scoreTrend ?? null,
        trend: last?.trend ?? null,
        control: last?.control ?? null,
        changes: [],
      };
    }
    if (before && !isComparable(before.arm, arm)) {
      [segment, windows, controls] = [segment + 1, new TaskWindows(), new TaskWindows()];
    }
    if (!control || !before?.control || !sameAgent(before.control, control)) controls = new TaskWindows();
    const recent = windows.add(arm);
    // A task that replayed unchanged has no trials in this run, so its recent ones stand for it.
    const current = arm.tasks.map((task, at) => (task.replayed ? recent[at]! : task.planned.trials > 0 ? [task] : []));
    last = {
      ...own,
      segment,
      ...figuresOf(current),
      passRate: meanRate(current.map(plannedIn))?.value ?? null,
      trend: meanRate(recent.map(plannedIn)),
      score: isScored ? meanScore(current) : null,
      scoreTrend: isScored ? meanScore(recent) : null,
      control: control && {
        treatment: control.treatment,
        trend: meanRate(controls.add(control).map(plannedIn))?.value ?? null,
      },
      changes: changesOf(before, run),
    };
    before = run;
    if (!run.late) judged = run;
    return last;
  });
}

type Figure = "costUsd" | "tokens" | "seconds";
type Compared = "segment" | "passRate" | "trend" | "score" | "scoreTrend" | "control" | "changes" | "events" | "broke";

function factsOf({ arm, ...run }: StoredRun): Omit<Point, Compared | Figure> {
  return {
    commit: run.commit,
    subject: run.subject ?? null,
    commitUrl: run.commitUrl !== undefined && /^https?:\/\//.test(run.commitUrl) ? run.commitUrl : null,
    workingTree: run.workingTree,
    excluded: run.excluded?.why ?? null,
    committedAt: run.committedAt,
    recordedAt: run.startedAt,
    version: run.suite.version,
    treatment: arm.treatment,
    model: arm.model,
    spent: { trials: run.spent.trials, costUsd: run.spent.costUsd },
  };
}

function figuresOf(tasks: readonly TaskWindow[]): Pick<Point, Figure> {
  const meanOf = (figure: (means: Means) => number | null): number | null =>
    mean(known(tasks.map((window) => meanOver(window, figure))));
  return {
    costUsd: meanOf(comparableCost),
    tokens: meanOf(({ tokens }) => tokens),
    seconds: meanOf(({ seconds }) => seconds),
  };
}

function hasPartialScore({ kept, means }: StoredTask): boolean {
  return differsFromPassRate({ ...kept, score: means.score });
}

interface Now {
  baseline: Baseline;
  /** The newest run that has a result. */
  judged: StoredRun | undefined;
  broken: Set<string>;
}

/** A task's line continues across changes to other tasks. */
function tasksOf(runs: readonly StoredRun[], { baseline, judged, broken }: Now): TaskTrend[] {
  const trends = new Map<
    string,
    { arm: StoredArm; task: StoredTask; points: TaskPoint[]; sinceBreak: Counts | null; isScored: boolean }
  >();
  for (const [index, run] of runs.entries()) {
    if (isOutage(run)) continue;
    const [{ arm }, brokenHere] = [run, brokenIn(run)];
    for (const task of arm.tasks) {
      const before = trends.get(task.id);
      const points = before?.points ?? [];
      const goesOn = !before || (before.task.fingerprint === task.fingerprint && sameAgent(before.arm, arm));
      const isLevel = goesOn && (!before || before.task.since === task.since);
      const [, segment = 0, , , level = 0] = points.at(-1) ?? [];
      const [{ passed, trials }, all] = [task.planned, seenOf(task)];
      const [nextSegment, nextLevel] = [segment + Number(!goesOn), level + Number(!isLevel)];
      points.push([index, nextSegment, passed, trials, nextLevel, all.passed, all.trials, task.means.score]);
      const earlier = before?.sinceBreak ?? null;
      const sinceBreak = run.late ? earlier : brokenHere.has(task.id) ? totalOf(known([earlier, all])) : null;
      trends.set(task.id, { arm, task, points, sinceBreak, isScored: before?.isScored || hasPartialScore(task) });
    }
  }
  const current = new Set(judged?.arm.tasks.map(({ id }) => id));
  return [...trends.values()].map(({ arm, task, points, sinceBreak, isScored }) => {
    const { id, holdout } = task;
    if (!current.has(id))
      return { id, status: "removed", holdout, stored: null, score: null, sinceBreak: null, points };
    const stored = baseline.of(arm.treatment, task);
    return {
      id,
      status: broken.has(id) ? "broken" : canBlockAlone(stored) ? "guarded" : "unguarded",
      holdout,
      stored: stored ? bare(stored) : null,
      score: isScored ? (stored?.score ?? null) : null,
      sinceBreak: broken.has(id) ? sinceBreak : null,
      points,
    };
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
