import { spentOf } from "../decide/attempts.ts";
import { isGuarded } from "../decide/guarded.ts";
import type { Counts, Stop } from "../decide/model.ts";
import { type RecordPlan, hasBroken, staysBroken } from "../decide/plans/record.ts";
import { totalOf } from "../decide/stats/counts.ts";
import type { Run } from "../results/model.ts";
import { VERSION } from "../version.ts";
import { type Baseline, type TaskKey, accepts, baselineOf } from "./baseline.ts";
import { decayOf } from "./decay.ts";
import { type Before, armEntry } from "./entry.ts";
import { type Acceptance, type Break, STORE_FORMAT, type StoredRun, type StoredTask } from "./format.ts";
import type { Position } from "./position.ts";

/** What is to be recorded. */
export interface Assignment extends Pick<Run, "header"> {
  /** Names of arms in the header. */
  arm: string;
  control?: string | undefined;
  accepted: Acceptance | null;
}

export interface Recording extends Assignment, Pick<Run, "trials"> {
  seconds: number | null;
  /** The task of each trial that has no outcome, and the budget that left them so. */
  undone: readonly string[];
  stop?: Stop["stop"] | undefined;
}

/** Which trials to run. Each arm is named after its treatment. */
export function recordPlanOf({ past, late }: Position, { header, arm, control, accepted }: Assignment): RecordPlan {
  const tasks = header.tasks.map((task) => ({
    id: task.id,
    stored: past.counts(arm, task),
    storedControl: control === undefined ? undefined : past.counts(control, task),
    accepted: accepts(accepted, task.id),
  }));
  return { tasks, arm, control, late };
}

/** The run that these trials add to a history: which tasks changed, which are broken, and whether the suite decays. */
export function advance({ earlier, past, ...position }: Position, recording: Recording): StoredRun {
  const { header, trials, arm, control, accepted, seconds } = recording;
  const treatmentOf = (name: string): string => header.arms[name]?.treatment ?? name;
  const since = (name: string, task: TaskKey): string | null => past.entry(treatmentOf(name), task)?.since ?? null;
  const undone = new Set(recording.undone);
  const before = (task: TaskKey): Before => {
    const renewed = accepts(accepted, task.id);
    // A follow-up that was cut short leaves the window as it is, so that the next run can still prove the break.
    const judged = !renewed && !position.late && !undone.has(task.id);
    return { since: since(arm, task), renewed, stored: judged ? past.counts(treatmentOf(arm), task) : undefined };
  };
  const run: StoredRun = {
    format: STORE_FORMAT,
    ...position,
    benchgate: VERSION,
    suite: { name: header.suite.name, version: header.suite.version, path: header.suite.path },
    startedAt: new Date(header.startedAt).toISOString(),
    accepted,
    decay: null,
    spent: { ...spentOf(trials), seconds },
    arm: armEntry(recording, arm, position.id, before),
    control:
      control === undefined
        ? null
        : armEntry(recording, control, position.id, (task) => ({ since: since(control, task) })),
  };
  if (run.late) return run;

  const after = baselineOf([...earlier, run]);
  for (const task of run.arm.tasks.filter(({ id }) => !accepts(accepted, id))) {
    const [standing, now] = [past.broken.get(task.id), after.counts(run.arm.treatment, task)];
    if (standing && staysBroken(standing.was, now)) task.broken = standing;
    else if (task.since === run.id && !isGuarded(now)) task.broken = newBreak(run, task, past);
  }
  return { ...run, decay: decayOf([...earlier, run]) };
}

/** Every trial that a run made of a task. */
export function seenOf({ planned, extra }: StoredTask): Counts {
  return totalOf([planned, extra]);
}

function newBreak(run: StoredRun, task: StoredTask, past: Baseline): Break | null {
  const { fingerprint, treatment } = run.arm;
  const [latest, was] = [past.latest, past.counts(treatment, task)];
  if (!latest || !was || !hasBroken(was, seenOf(task))) return null;
  // A task that already failed at this fingerprint may have been broken by the commit, and missed then.
  const passedUnchanged = fingerprint === latest.arm.fingerprint && (past.entry(treatment, task)?.kept.passed ?? 0) > 0;
  return {
    foundBy: run.id,
    after: latest.id,
    commit: run.commit,
    at: run.startedAt,
    was,
    drift: fingerprint !== null && passedUnchanged,
  };
}
