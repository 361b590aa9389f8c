import { RULE } from "../../decide/constants.ts";
import { METRICS } from "../../decide/metrics.ts";
import type { Policy } from "../../decide/policy.ts";
import { mean, sumIfKnown } from "../../decide/stats/sums.ts";
import type { RecordingSet } from "../../gateway/replay/cache.ts";
import { ENOUGH_RECORDINGS, isOld } from "../../gateway/replay/limits.ts";
import type { Recording } from "../../gateway/replay/recording.ts";
import { recordOf } from "../../lib/collections.ts";
import type { TrialReport } from "../../results/model.ts";
import type { TaskReplay } from "../../results/replay.ts";
import type { Task } from "../../suite/model.ts";
import type { PreparedArm } from "../../trial/model.ts";
import { type Replay, replayTrial } from "../../trial/replay-trial.ts";
import type { Replayer } from "./replayer.ts";

/** A replay's time is an estimate, and so may be this far off. */
const SLACK_SECONDS = 2;

export interface Arms {
  baseline: PreparedArm;
  candidate: PreparedArm;
}

/** Replays one task of a gate: from the base's recordings, or else from those of an earlier push. */
export async function screenTask(replayer: Replayer, arms: Arms, task: Task): Promise<TaskReplay> {
  const base = await replayer.cache.read("base", task);
  const byBase =
    typeof base === "string" ? { result: base, replays: 0 } : await byRecordings(replayer, arms, task, base);
  if (byBase.result === "cleared" || byBase.result === "broke") return byBase;

  const own = await replayer.cache.read("change", task);
  if (typeof own === "string") return byBase;
  // That failure was accepted against an older base. The current base may pass.
  if (own.baseline !== arms.baseline.fingerprint && own.recordings.some(({ outcome }) => outcome === "fail"))
    return byBase;
  const varying = [...own.varying, ...(typeof base === "string" ? [] : base.varying)];
  const byOwn = await byRecordings(replayer, { candidate: arms.candidate }, task, { ...own, varying });
  const replays = byBase.replays + byOwn.replays;
  if (byOwn.result !== "cleared" && byOwn.result !== "broke") return { ...byBase, replays };
  return {
    ...byOwn,
    replays,
    earlierPush: true,
    difference: byBase.result === "diverged" ? byBase.difference : undefined,
  };
}

async function byRecordings(
  replayer: Replayer,
  { baseline, candidate }: Pick<Arms, "candidate"> & Partial<Arms>,
  task: Task,
  set: RecordingSet,
): Promise<TaskReplay> {
  const recordings = set.recordings.filter(({ clock }) => !isOld(clock.from));
  const isCritical = task.rubric.some(({ critical }) => critical);
  if (recordings.length === 0) return { result: set.recordings.length > 0 ? "old" : "missing", replays: 0 };
  if (recordings.some(({ tooLarge }) => tooLarge)) return { result: "too-large", replays: 0 };
  // An earlier push's failure was already compared with this base, and running it again would tell nothing new.
  const hasOpenFailure = baseline !== undefined && recordings.some(({ outcome }) => outcome === "fail");
  if (recordings.length < ENOUGH_RECORDINGS && (isCritical || hasOpenFailure)) {
    return { result: "too-few", replays: 0 };
  }

  const varying = new Set(set.varying);
  const done = await replayer.untilOneFails(candidate, task, recordings, ({ arm }) => ({
    varying,
    learning: arm === candidate.fingerprint,
  }));
  const failure = done.find(({ replay }) => replay.is !== "held");
  if (failure) {
    const { recording, replay } = failure;
    // A replay on the base separates the change's effect from varying text and from a recording of older code.
    const known = varying.size;
    const learning = recording.arm === baseline?.fingerprint;
    const onBase = baseline && (await replayTrial(baseline, task, recording, { varying, learning }));
    const replays = done.length + Number(onBase !== undefined);
    // The base has shown more text to vary, such as a duration that was the same by chance when `record` checked.
    if (onBase?.is === "held" && varying.size > known) {
      const again = await byRecordings(replayer, { baseline, candidate }, task, { ...set, varying: [...varying] });
      return { ...again, replays: replays + again.replays };
    }
    if (!onBase || onBase.is === "held" || stepOf(replay) < stepOf(onBase)) return { ...resultOf(replay), replays };
    const isCurrent = recording.arm === baseline.fingerprint || recording.varies;
    return { ...resultOf(onBase), result: isCurrent ? "varies" : "outdated", replays };
  }

  const ofOtherCode = recordings.filter(({ arm }) => baseline && arm !== baseline.fingerprint);
  const onBase = baseline ? await replayer.untilOneFails(baseline, task, ofOtherCode, () => ({ varying })) : [];
  const replays = done.length + onBase.length;
  if (onBase.some(({ replay }) => replay.is !== "held")) return { result: "outdated", replays };
  const reports = done.flatMap(({ replay }) => (replay.is === "held" ? replay.report : []));
  const risen = risenFigure(reports, recordings, replayer.suite.policy);
  if (risen) return { result: "other", cause: `${risen} increased`, replays };
  return cleared(reports, recordings, { replays, trials: isCritical ? RULE.criticalTrials : 1 });
}

/** `trials` are the live ones that the task would have had at least. */
export function cleared(
  reports: TrialReport[],
  recordings: Recording[],
  { replays, trials }: { replays: number; trials: number },
): TaskReplay {
  const costUsd = sumIfKnown(recordings.map((recording) => recording.costUsd));
  return {
    result: "cleared",
    replays,
    savedUsd: costUsd === null ? null : (trials * costUsd) / recordings.length,
    outcomes: reports.map((report) => ({
      outcome: report.outcome,
      score: report.score,
      ...recordOf(METRICS, (metric) => report[metric]),
    })),
  } as TaskReplay;
}

export function resultOf(replay: Replay): Omit<TaskReplay, "replays"> {
  if (replay.is === "held") return { result: "cleared" };
  return replay.is === "diverged"
    ? { result: "diverged", difference: replay.difference }
    : { result: replay.is, cause: replay.cause };
}

function stepOf(replay: Replay): number {
  return replay.is === "diverged" ? replay.difference.step : Infinity;
}

/** The model cannot see that a tool got slower, but `maxIncrease` may still limit that. */
function risenFigure(reports: TrialReport[], recordings: Recording[], { maxIncrease }: Policy): string | undefined {
  return METRICS.find((metric) => {
    const limit = maxIncrease[metric];
    if (limit === undefined) return false;
    const now = mean(reports.map((report) => Number(report[metric] ?? 0)))!;
    const before = mean(recordings.map(({ figures }) => figures[metric] ?? 0))!;
    return now > (metric === "seconds" ? before + Math.max(before * limit, SLACK_SECONDS) : before * (1 + 1e-9));
  });
}
