import { mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import pMap from "p-map";
import { RecordingCache, pack, unpack } from "../../gateway/replay/cache.ts";
import { RECORDINGS_PER_TASK } from "../../gateway/replay/limits.ts";
import type { Recording } from "../../gateway/replay/recording.ts";
import { once } from "../../lib/collections.ts";
import { messageOf } from "../../lib/input/errors.ts";
import { makeFolder } from "../../results/files.ts";
import type { Suite, Task, Treatment } from "../../suite/model.ts";
import { routingFor } from "../../trial/model-access.ts";
import type { PreparedArm } from "../../trial/model.ts";
import { type Replay, replayTrial } from "../../trial/replay-trial.ts";
import type { RunContext, SuiteOptions } from "../shared/run-context.ts";

/** Whether a task's trials can be recorded and replayed. */
export function isReplayable(suite: Suite, treatment: Treatment, task: Task): boolean {
  return suite.run.replay && routingFor(treatment, [task]).routes.length > 0;
}

/** Why a treatment that asks a model is not replayed. */
export function whyReplayIsOff(suite: Suite, treatment: Treatment): string | undefined {
  const { routes, direct } = routingFor(treatment, suite.tasks);
  return direct ?? (routes.length > 0 && !suite.run.replay ? "`run.replay` is false" : undefined);
}

export function cacheOf({ options }: RunContext<SuiteOptions>, suite: Suite, treatment: string): RecordingCache {
  return new RecordingCache(options.recordings ?? join(options.cache, "recordings"), suite.name, treatment);
}

/** What `record` and `gate` share: the cache, replaying many recordings, and keeping a run's new ones. */
export class Replayer {
  readonly cache: RecordingCache;
  readonly #limit: number;
  #atOnce = 1;
  /** By task, the files of this run's recordings. */
  readonly #fresh = new Map<string, { index: number; file: string }[]>();

  constructor(
    readonly context: RunContext,
    readonly suite: Suite,
    treatment: string,
  ) {
    this.cache = cacheOf(context, suite, treatment);
    // A live trial mostly waits for its model. A replay does not, so fewer fit on the machine.
    this.#limit = Math.min(context.options.concurrency ?? suite.run.concurrency, 2 * availableParallelism());
  }

  /** On an error, it waits for the running tasks before it throws. */
  async eachTask<Result>(tasks: readonly Task[], use: (task: Task) => Promise<Result>): Promise<Map<string, Result>> {
    this.#atOnce = Math.max(1, Math.floor(this.#limit / tasks.length));
    const entryOf = async (task: Task): Promise<[string, Result]> => {
      this.context.signal.throwIfAborted();
      return [task.id, await use(task)];
    };
    const entries = await pMap(tasks, entryOf, { concurrency: this.#limit, stopOnError: false }).catch(
      (error: unknown) => Promise.reject(error instanceof AggregateError ? error.errors[0] : error),
    );
    return new Map(entries);
  }

  /** Replays recordings until one fails. The first runs alone, since a change usually affects all of them or none. */
  async untilOneFails(
    arm: PreparedArm,
    task: Task,
    recordings: Recording[],
    options: (recording: Recording) => Parameters<typeof replayTrial>[3],
  ): Promise<{ recording: Recording; replay: Replay }[]> {
    const done: { recording: Recording; replay: Replay }[] = [];
    const replayOne = async (recording: Recording): Promise<void> => {
      if (done.some(({ replay }) => replay.is !== "held")) return;
      done.push({ recording, replay: await replayTrial(arm, task, recording, options(recording)) });
    };
    await pMap(recordings.slice(0, 1), replayOne);
    await pMap(recordings.slice(1), replayOne, { concurrency: this.#atOnce });
    return done;
  }

  /** From now on, each task's first trials in this arm are recorded. The choice does not depend on their outcomes. */
  record({ runner, name, treatment }: PreparedArm): void {
    const dir = mkdtempSync(join(this.context.scratchDir, "recordings-"));
    runner.recorder = {
      wants: (task, { arm, index }) =>
        arm === name && index < RECORDINGS_PER_TASK && isReplayable(this.suite, treatment, task),
      keep: async ({ id }, recording) => {
        const file = join(dir, recording.id);
        writeFileSync(file, await pack(recording));
        once(this.#fresh, id, () => []).push({ index: recording.index, file });
      },
    };
  }

  /** This run's recordings of a task, one for each trial. */
  fresh({ id }: Task): Promise<Recording[]> {
    const files = new Map(this.#fresh.get(id)?.map(({ index, file }) => [index, file]));
    return Promise.all([...files.values()].map((file) => unpack(readFileSync(file)) as Promise<Recording>));
  }

  /** The cache only saves money, so a failure to write it is only a warning. */
  async save(write: () => Promise<unknown>): Promise<void> {
    try {
      makeFolder(this.cache.dir);
      await write();
    } catch (error) {
      this.context.signal.throwIfAborted();
      this.context.reporter.status(`Warning: the recordings were not saved: ${messageOf(error)}`);
    }
  }
}
