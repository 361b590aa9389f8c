import { isGuarded } from "../decide/guard.ts";
import type { Counts } from "../decide/model.ts";
import { spentOf } from "../decide/rates.ts";
import { hasCollapsed } from "../decide/upkeep.ts";
import type { Run, TaskInfo } from "../output/model.ts";
import { VERSION } from "../version.ts";
import { type Baseline, accepts, baselineOf, totalOf } from "./baseline.ts";
import { decayOf } from "./decay.ts";
import { type Before, armEntry } from "./entry.ts";
import { type Acceptance, type Break, STORE_FORMAT, type StoredRun, type StoredTask } from "./format.ts";
import type { Position } from "./position.ts";

export interface Recording extends Pick<Run, "header" | "trials"> {
  /** Names of arms in the header. */
  arm: string;
  control?: string | undefined;
  accepted: Acceptance | null;
  seconds: number | null;
}

/** The run that these trials add to a history: which tasks changed, which are broken, and whether the suite decays. */
export function advance({ earlier, ...position }: Position, recording: Recording): StoredRun {
  const { header, trials, control, accepted, seconds } = recording;
  const baseline = baselineOf(earlier);
  const since = (arm: string, task: TaskInfo): string | null =>
    baseline.entry(header.arms[arm]?.treatment ?? arm, task)?.since ?? null;
  const before = (task: TaskInfo): Before => {
    const renewed = accepts(accepted, task.id);
    return { since: since(recording.arm, task), renewed, stored: renewed || position.late ? undefined : task.stored };
  };
  const run: StoredRun = {
    format: STORE_FORMAT,
    ...position,
    benchgate: VERSION,
    suite: { name: header.suite.name, version: header.suite.version },
    startedAt: new Date(header.startedAt).toISOString(),
    accepted,
    decay: null,
    spent: { ...spentOf(trials), seconds },
    arm: armEntry(recording, recording.arm, position.id, before),
    control:
      control === undefined
        ? null
        : armEntry(recording, control, position.id, (task) => ({ since: since(control, task) })),
  };
  if (run.late) return run;

  const after = baselineOf([...earlier, run]);
  const stored = new Map(header.tasks.map((task) => [task.id, task.stored]));
  for (const task of run.arm.tasks) {
    const mended = isGuarded(after.of(run.arm.treatment, task));
    if (mended || accepts(accepted, task.id)) continue;
    task.broken = baseline.broken.get(task.id) ?? newBreak(run, task, stored.get(task.id), baseline);
  }
  return { ...run, decay: decayOf([...earlier, run]) };
}

/** Every trial that a run made of a task. */
export function seenOf({ planned, extra }: StoredTask): Counts {
  return totalOf([planned, extra]);
}

function newBreak(run: StoredRun, task: StoredTask, was: Counts | undefined, baseline: Baseline): Break | null {
  const { latest } = baseline;
  if (!latest || !was || !isGuarded(was) || task.since !== run.id || !hasCollapsed(was, seenOf(task))) return null;
  const { fingerprint, treatment } = run.arm;
  // A task that already failed at this fingerprint may have been broken by the commit, and missed then.
  const passedUnchanged =
    fingerprint === latest.arm.fingerprint && (baseline.entry(treatment, task)?.kept.passed ?? 0) > 0;
  return {
    foundBy: run.id,
    after: latest.id,
    commit: run.commit,
    at: run.startedAt,
    was: { passed: was.passed, trials: was.trials },
    drift: fingerprint !== null && passedUnchanged,
  };
}
