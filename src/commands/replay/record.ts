import type { RecordTask } from "../../decide/plans/record.ts";
import type { RecordingSet } from "../../gateway/replay/cache.ts";
import { ENOUGH_RECORDINGS, RECORDINGS_PER_TASK, isOld } from "../../gateway/replay/limits.ts";
import type { Recording } from "../../gateway/replay/recording.ts";
import { plural } from "../../lib/text/format.ts";
import type { TaskReplay } from "../../results/replay.ts";
import { GATE_SPAN, baselineOf } from "../../store/baseline.ts";
import type { Position } from "../../store/position.ts";
import type { Task } from "../../suite/model.ts";
import type { PreparedArm } from "../../trial/model.ts";
import { type Replay, replayTrial } from "../../trial/replay-trial.ts";
import type { OpenRun } from "../shared/open-run.ts";
import type { RunContext } from "../shared/run-context.ts";
import { Replayer, isReplayable, whyReplayIsOff } from "./replayer.ts";
import { cleared, resultOf } from "./screen.ts";

/** If the model took less than this in total, its speed cannot have mattered. */
const NOTICEABLE_MS = 500;

export interface RecordReplay {
  /** Adds to a task's plan the number of live trials that it needs. */
  plan: (task: RecordTask) => RecordTask;
  /** Adds this run's recordings to the cache, each after a replay on its own arm. */
  keep(): Promise<void>;
}

/** Finds the recordings that still match on this commit. Only live trials ever enter the store. */
export async function replayRecord(
  context: RunContext,
  run: OpenRun,
  arm: PreparedArm,
  { position, live, accepted }: { position: Position; live: boolean; accepted: (task: string) => boolean },
): Promise<RecordReplay> {
  const { suite } = arm.runner;
  const replayer = new Replayer(context, suite, arm.treatment.name);
  const { cache } = replayer;
  // An older commit must not replace the newer one's recordings.
  const tasks = suite.tasks.filter((task) => !position.late && isReplayable(suite, arm.treatment, task));
  const latest = position.earlier.at(-1);
  // The only reason to record one commit again is to check the model for drift.
  const checksDrift =
    live || (latest?.arm.fingerprint === run.header.arms[arm.name]?.fingerprint && latest?.commit === position.commit);
  const nextWindow = baselineOf(position.earlier.slice(1 - GATE_SPAN.runs));

  if (tasks.some((task) => cache.has("base", task) || cache.has("change", task))) {
    context.reporter.status(`Replaying the recordings of ${plural(tasks.length, "task")}`);
  }
  const found = await replayer.eachTask(tasks, async (task) => {
    const { replay, set } = await carryOver(replayer, arm, task);
    await replayer.save(() => cache.write("base", task, set));
    const stored = nextWindow.counts(arm.treatment.name, task)?.trials ?? 0;
    // A merged change brings as many recordings as the gate needed trials. They are only made enough to clear a task.
    const lacking = set.recordings.length === 0 ? RECORDINGS_PER_TASK : ENOUGH_RECORDINGS - set.recordings.length;
    if (replay.result !== "cleared") return { replay, trials: Math.max(1, lacking) };
    const trials = Math.max(lacking, RECORDINGS_PER_TASK - stored, Number(checksDrift || accepted(task.id)));
    return { trials, replay: trials === 0 ? replay : { result: "upkeep" as const, replays: replay.replays } };
  });
  const off = whyReplayIsOff(suite, arm.treatment);
  if (found.size > 0 || off) run.noteReplays(new Map([...found].map(([id, { replay }]) => [id, replay])), off);
  if (!position.late) replayer.record(arm);

  return {
    plan: (task) => ({ ...task, leastTrials: found.get(task.id)?.trials }),
    async keep() {
      const recorded = tasks.filter(({ id }) => found.get(id)!.trials > 0);
      if (recorded.length > 0)
        context.reporter.status(`Checking the new recordings of ${plural(recorded.length, "task")}`);
      const checked = await replayer.eachTask(recorded, async (task) => {
        const older = await cache.read("base", task);
        const { recordings = [], varying: known = [] } = typeof older === "string" ? {} : older;
        const varying = new Set(known);
        const fresh = await replayer.fresh(task);
        for (const recording of fresh) await verify(arm, task, recording, varying);
        const set = { recordings: [...fresh, ...recordings].slice(0, RECORDINGS_PER_TASK), varying: [...varying] };
        await replayer.save(() => cache.write("base", task, set));
        const { replay } = found.get(task.id)!;
        const varies = set.recordings.find((recording) => recording.varies)?.varies;
        return {
          ...replay,
          ...(varies && { result: "varies" as const, difference: undefined, ...varies }),
          replays: replay.replays + fresh.length,
        };
      });
      if (checked.size > 0) run.noteReplays(checked);
      if (tasks.length > 0) await replayer.save(async () => cache.prune("base", suite.tasks));
    },
  };
}

/**
 * The base's recordings if all of them still match, or else the merged pull request's. Keeping only those that match
 * would bias the set towards trials that avoid frequently edited files.
 */
async function carryOver(
  replayer: Replayer,
  arm: PreparedArm,
  task: Task,
): Promise<{ replay: TaskReplay; set: RecordingSet }> {
  let replays = 0;
  let replay: TaskReplay | undefined;
  const varying = new Set<string>();
  for (const origin of ["base", "change"] as const) {
    const set = await replayer.cache.read(origin, task);
    if (typeof set === "string") {
      replay ??= { result: set, replays };
      continue;
    }
    for (const place of set.varying) varying.add(place);
    const recordings = set.recordings.filter(({ clock }) => !isOld(clock.from));
    let failure: Replay | undefined;
    for (const recording of recordings) {
      if (recording.tooLarge || failure) continue;
      const learning = recording.arm === arm.fingerprint;
      // All of the task's recordings would be paid for again, so one that differs by chance gets a second try.
      let result = await replayTrial(arm, task, recording, { varying, learning });
      if (result.is !== "held" && !recording.varies)
        result = await replayTrial(arm, task, recording, { varying, learning });
      replays++;
      if (result.is === "held") Object.assign(recording, { arm: arm.fingerprint, varies: undefined });
      else if (!recording.varies) failure = result;
    }
    if (failure || recordings.length === 0) {
      replay ??= {
        ...(failure ? resultOf(failure) : { result: set.recordings.length > 0 ? "old" : "missing" }),
        replays,
      };
      continue;
    }
    const kept = { recordings, varying: [...varying] };
    if (origin === "change") return { set: kept, replay: { ...replay!, replays, earlierPush: true } };
    const unfit = recordings.find(({ varies, tooLarge }) => varies || tooLarge);
    if (unfit)
      return { set: kept, replay: { result: unfit.tooLarge ? "too-large" : "varies", ...unfit.varies, replays } };
    return {
      set: kept,
      replay: cleared(
        recordings.map(({ outcome }) => ({ outcome })),
        recordings,
        { replays, trials: 1 },
      ),
    };
  }
  return { set: { recordings: [], varying: [] }, replay: { ...replay!, replays } };
}

/** A replay on the recording's own arm shows what varies between two runs, and whether it can be replayed at all. */
async function verify(arm: PreparedArm, task: Task, recording: Recording, varying: Set<string>): Promise<void> {
  if (recording.tooLarge) return;
  const shiftPids = arm.runner.host.sandbox !== undefined;
  let replay = await replayTrial(arm, task, recording, { varying, learning: true, shiftPids });
  // A process id with no label, as from `echo $!`, cannot be masked, and matches only where it is the same.
  if (shiftPids && replay.is !== "held") replay = await replayTrial(arm, task, recording, { varying, learning: true });
  if (replay.is === "held") return;
  const modelMs = recording.exchanges.reduce((sum, { from, to }) => sum + to - from, 0);
  const paced =
    modelMs >= NOTICEABLE_MS &&
    (await replayTrial(arm, task, { ...recording, paced: true }, { varying, learning: true }));
  if (paced && paced.is === "held") recording.paced = true;
  else recording.varies = replay.is === "diverged" ? { difference: replay.difference } : { cause: replay.cause };
}
