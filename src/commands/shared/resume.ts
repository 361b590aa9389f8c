import { existsSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { attemptsOf } from "../../decide/attempts.ts";
import type { LogEntry } from "../../decide/model.ts";
import { unfinishedOnBase } from "../../decide/unfinished-base.ts";
import { InputError } from "../../lib/input/errors.ts";
import { FILES } from "../../results/files.ts";
import type { Header, TrialReport } from "../../results/model.ts";
import { readHeader, readLog } from "../../results/read.ts";
import type { RunContext } from "./run-context.ts";

/** A header and the log that goes with it. */
export interface Logged {
  header: Header;
  entries: LogEntry<TrialReport>[];
}

/** What a run goes on from: its own log where `--resume` asks, joined with its shards'. Undefined where there is none. */
export function goOnFrom(context: RunContext, fresh: Header, shards?: Logged[]): Logged | undefined {
  const own = resumed(context, fresh);
  // The merge runs again what a shard ran on another release of the agent.
  const logs = [own ?? [], shards?.filter(({ header }) => !otherRelease(header, fresh)) ?? []].flat();
  const from = shards && logs.length > 0 ? joinLogs(logs) : own;
  if (!from) return undefined;
  const { id, startedAt } = from.header;
  return { header: { ...fresh, tasks: withStoredOf(from.header, fresh), id, startedAt }, entries: from.entries };
}

/** What `--resume` finds in `--out`. With no log there yet, there is simply nothing to go on from. */
function resumed({ options, reporter }: RunContext, fresh: Header): Logged | undefined {
  if (!options.resume || !existsSync(join(options.out, FILES.header))) return undefined;
  const header = readHeader(options.out);
  const isSame = header.key === fresh.key && isDeepStrictEqual(header.shard, fresh.shard);
  const release = otherRelease(header, fresh);
  if (isSame && !release) {
    const entries = readLog(join(options.out, FILES.log)).filter(stillHolds(header, fresh));
    reporter.status(`Resuming from ${attemptsOf(entries).length} finished trials`);
    return { header, entries: fresh.kind === "gate" ? withUnfinishedAsErrors(entries) : entries };
  }
  if (options.resume === "if-same") return undefined;
  const why = isSame
    ? release
    : "this log is of another run: the tasks, the commits, the treatments, the gate's settings or the shard differ.";
  throw new InputError(`${why} Drop --resume to start over, or choose another --out.`, {
    file: join(options.out, FILES.log),
  });
}

/** An agent that is not pinned can move on with no change to any fingerprint. */
function otherRelease(earlier: Header, fresh: Header): string | undefined {
  for (const [name, { agent, agentVersion: now, fingerprint }] of Object.entries(fresh.arms)) {
    const before = earlier.arms[name];
    if (before?.fingerprint === fingerprint && before.agentVersion && now && before.agentVersion !== now)
      return `this log is of ${agent} ${before.agentVersion}, and ${now} would run now. Set \`agent.version\` to keep one release.`;
  }
  return undefined;
}

/** The base's trials that never reached their checks left their task undecided, so they are tried again. */
function withUnfinishedAsErrors(entries: LogEntry<TrialReport>[]): LogEntry<TrialReport>[] {
  const tasks = unfinishedOnBase(attemptsOf(entries));
  return entries.map((entry) =>
    "arm" in entry && tasks.has(entry.task) && entry.phase !== "screen" && entry.cause && !entry.breach
      ? { ...entry, outcome: "error" }
      : entry,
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
    if (fresh.kind === "gate" && ["preview", "preview-unedited"].includes(entry.arm)) return previews.has(entry.task);
    return earlier.arms[entry.arm]?.fingerprint === fresh.arms[entry.arm]?.fingerprint;
  };
}

/**
 * Shards that read the store at different moments can overlap. Each task is then taken whole from the first log that
 * ran it, with the stored counts that this log planned by, so the choice never depends on an outcome.
 */
function joinLogs(logs: Logged[]): Logged {
  const owners = new Map<string, Logged>();
  for (const log of logs.toReversed()) for (const { task } of attemptsOf(log.entries)) owners.set(task, log);
  const [first] = logs as [Logged];
  const stored = new Map(logs.map((log) => [log, new Map(log.header.tasks.map((task) => [task.id, task]))]));
  const tasks = first.header.tasks.map((task) => stored.get(owners.get(task.id) ?? first)!.get(task.id) ?? task);
  const entries = logs.flatMap((log) => attemptsOf(log.entries).filter(({ task }) => owners.get(task) === log));
  return { header: { ...first.header, tasks }, entries };
}

function withStoredOf(earlier: Header, fresh: Header): Header["tasks"] {
  const tasks = new Map(earlier.tasks.map((task) => [task.id, task]));
  return fresh.tasks.map((task) => ({
    ...task,
    stored: tasks.get(task.id)?.stored,
    storedControl: tasks.get(task.id)?.storedControl,
  }));
}
