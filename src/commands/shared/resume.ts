import { existsSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { attemptsOf } from "../../decide/attempts.ts";
import type { LogEntry } from "../../decide/model.ts";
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
  const logs = [own ?? [], shards ?? []].flat();
  const from = shards && logs.length > 0 ? joinLogs(logs) : own;
  if (!from) return undefined;
  const { id, startedAt } = from.header;
  return { header: { ...fresh, tasks: withStoredOf(from.header, fresh), id, startedAt }, entries: from.entries };
}

/** What `--resume` finds in `--out`. With no log there yet, there is simply nothing to go on from. */
function resumed({ options, reporter }: RunContext, fresh: Header): Logged | undefined {
  if (!options.resume || !existsSync(join(options.out, FILES.header))) return undefined;
  const header = readHeader(options.out);
  if (header.key === fresh.key && isDeepStrictEqual(header.shard, fresh.shard)) {
    const entries = readLog(join(options.out, FILES.log)).filter(stillHolds(header, fresh));
    reporter.status(`Going on from ${attemptsOf(entries).length} finished trials`);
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
