import { existsSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { attemptsOf } from "../../decide/attempts.ts";
import type { LogEntry } from "../../decide/model.ts";
import type { Budget } from "../../decide/policy.ts";
import { InputError } from "../../input/errors.ts";
import { seedOf } from "../../input/hash.ts";
import { FILES } from "../../output/files.ts";
import type { Ending, Header, TrialReport } from "../../output/model.ts";
import { readHeader, readLog } from "../../output/read.ts";
import { startLog } from "../../output/write.ts";
import type { RunnerOptions } from "../../runner/options.ts";
import type { Suite } from "../../suite/model.ts";
import { type Published, publish } from "./publish.ts";
import type { Session } from "./session.ts";
import type { Stage } from "./stage.ts";

/** A header and the log that goes with it. */
export interface Logged {
  header: Header;
  entries: LogEntry<TrialReport>[];
}

/** A run whose log is open. */
export interface Running {
  /** A resumed run keeps the stored counts that it began with, so plan from these tasks. */
  header: Header;
  /** For `runGate`, `runFixed` or `drive`: the log so far, and a runner that appends to it. */
  on(stage: Stage): RunnerOptions<TrialReport>;
  /** The policy's budget, less the time that has gone. The log accounts for dollars and trials. */
  budget(): Budget;
  entries(): readonly LogEntry<TrialReport>[];
  /** Writes every output. A shard has seen only part of the suite, so its decision is dropped. */
  end(ending: Partial<Omit<Ending, "seconds">>): Published;
}

/** Opens the log in `--out`: afresh, or where `--resume` asks, from what it holds. */
export function beginRun(session: Session, suite: Suite, fresh: Header, from = resumed(session, fresh)): Running {
  const { options, context } = session;
  const header = from
    ? { ...fresh, tasks: withStoredOf(from.header, fresh), id: from.header.id, startedAt: from.header.startedAt }
    : fresh;
  const entries = from?.entries ?? [];
  const write = startLog(options.out, header, entries, { keepDetails: from !== undefined });
  const append = (entry: LogEntry<TrialReport>): void => {
    write(entry);
    entries.push(entry);
  };
  const started = performance.now();
  const { budget } = header.policy;
  return {
    header,
    entries: () => entries,
    on: ({ runTrial }) => ({
      runTrial,
      log: [...entries],
      onTrial: append,
      onStop: append,
      onProgress: (progress) => context.reporter.progress(progress),
      concurrency: options.concurrency ?? suite.run.concurrency,
      retries: suite.run.retries,
      signal: context.signal,
      seed: seedOf(header.key),
    }),
    budget: () => ({ ...budget, time: budget.time && Math.max(1, budget.time - (performance.now() - started)) }),
    end({ decision = null, undone = 0, ...rest }) {
      const seconds = (performance.now() - started) / 1000;
      const ending = { decision: header.shard ? null : decision, undone, ...rest, seconds };
      return publish({ header, trials: attemptsOf(entries), ending, dir: options.out }, options.out);
    },
  };
}

/** What `--resume` finds in `--out`. With no log there yet, there is simply nothing to go on from. */
export function resumed({ options, context }: Session, fresh: Header): Logged | undefined {
  if (!options.resume || !existsSync(join(options.out, FILES.header))) return undefined;
  const header = readHeader(options.out);
  if (header.key === fresh.key && isDeepStrictEqual(header.shard, fresh.shard)) {
    const entries = readLog(join(options.out, FILES.log)).filter(stillHolds(header, fresh));
    context.reporter.status(`Going on from ${attemptsOf(entries).length} finished trials`);
    return { header, entries };
  }
  if (options.resume === "if-same") return undefined;
  throw new InputError(
    "this log is of another run: the tasks, the arms, the policy or the shard differ. Drop --resume to start afresh, or choose another --out.",
    { file: join(options.out, FILES.log) },
  );
}

/** The key covers only what decides, so that editing a new task or the control does not cost the verdict's trials. */
function stillHolds(earlier: Header, fresh: Header): (entry: LogEntry<TrialReport>) => boolean {
  const forms = new Set(fresh.previews.map(({ id, fingerprint }) => `${id} ${fingerprint}`));
  const previews = new Set(
    earlier.previews.filter(({ id, fingerprint }) => forms.has(`${id} ${fingerprint}`)).map(({ id }) => id),
  );
  return (entry) => {
    if (!("arm" in entry)) return true;
    if (fresh.kind === "gate" && entry.arm === "preview") return previews.has(entry.task);
    return earlier.arms[entry.arm]?.fingerprint === fresh.arms[entry.arm]?.fingerprint;
  };
}

function withStoredOf(earlier: Header, fresh: Header): Header["tasks"] {
  const tasks = new Map(earlier.tasks.map((task) => [task.id, task]));
  return fresh.tasks.map((task) => ({
    ...task,
    stored: tasks.get(task.id)?.stored,
    storedControl: tasks.get(task.id)?.storedControl,
  }));
}
