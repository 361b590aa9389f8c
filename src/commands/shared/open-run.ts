import { join } from "node:path";
import { attemptsOf, costOf } from "../../decide/attempts.ts";
import type { LogEntry } from "../../decide/model.ts";
import { shareOf } from "../../decide/plans/shard.ts";
import type { Budget } from "../../decide/policy.ts";
import { seedOf } from "../../lib/input/hash.ts";
import { FILES, writeJson } from "../../results/files.ts";
import type { Ending, Header, Run, TrialReport } from "../../results/model.ts";
import type { TaskReplay } from "../../results/replay.ts";
import { startLog } from "../../results/write.ts";
import type { RunnerOptions } from "../../scheduler/options.ts";
import type { Suite } from "../../suite/model.ts";
import type { PreparedArms } from "./prepare-arms.ts";
import type { Logged } from "./resume.ts";
import type { RunContext } from "./run-context.ts";

/** A run whose log is open. */
export interface OpenRun {
  /** A resumed run keeps the stored counts that it began with, so plan from these tasks. */
  header: Header;
  /** For `runGate`, `runFixed` or `drive`: the log so far, and a runner that appends to it. */
  on(prepared: PreparedArms): RunnerOptions<TrialReport>;
  /** The policy's budget, less the time that has gone. The log accounts for dollars and trials. */
  budget(): Budget;
  entries(): readonly LogEntry<TrialReport>[];
  /** Adds what replay found, by task, to the header and its file. */
  noteReplays(found: Map<string, TaskReplay>, replayOff?: string): void;
  /** A shard has seen only part of the suite, so its decision is dropped. */
  end(ending: Partial<Omit<Ending, "seconds">>): Run;
}

/** Opens the log in `--out`: empty, or from what `--resume` finds there and what these shards ran. */
export async function beginRun(context: RunContext, suite: Suite, fresh: Header, shards?: Logged[]): Promise<OpenRun> {
  const { options } = context;
  const from = options.resume || shards ? (await import("./resume.ts")).goOnFrom(context, fresh, shards) : undefined;
  const { header, entries }: Logged = from ?? { header: fresh, entries: [] };
  const write = startLog(options.out, header, entries, { keepDetails: from !== undefined });
  const append = (entry: LogEntry<TrialReport>): void => {
    write(entry);
    entries.push(entry);
  };
  const started = performance.now();
  const { budget } = header.policy;
  /** The scheduler checks the budget before each trial, and the gateway before each request. */
  const withAllowance = (
    { gateway }: PreparedArms["runner"],
    runTrial: PreparedArms["runTrial"],
  ): PreparedArms["runTrial"] => {
    const spent = attemptsOf(entries).reduce((sum, attempt) => sum + (costOf(attempt) ?? 0), 0);
    const share = header.shard ? shareOf(header.tasks, header.shard).length / header.tasks.length : 1;
    gateway.allowance.leftUsd = budget.costUsd === undefined ? Infinity : budget.costUsd * share - spent;
    return runTrial;
  };
  return {
    header,
    entries: () => entries,
    noteReplays(found, replayOff) {
      for (const task of header.tasks) task.replay = found.get(task.id) ?? task.replay;
      header.conditions.replayOff ??= replayOff;
      writeJson(join(options.out, FILES.header), header);
    },
    on: ({ runTrial, runner }) => ({
      runTrial: withAllowance(runner, runTrial),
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
      return { header, trials: attemptsOf(entries), ending, dir: options.out };
    },
  };
}
