import { rmSync } from "node:fs";
import { context } from "@actions/github";
import { globSync } from "tinyglobby";
import type { TrialOptions } from "../commands/shared/options.ts";
import { readRun } from "../results/read.ts";
import { type CacheEntry, leaveForPostStep, restore, save } from "./cache.ts";
import { thisRun } from "./event.ts";
import { wouldExposeLibrary } from "./inputs.ts";
import { restoreLastReport } from "./last-report.ts";
import { restoreRecordings } from "./recordings.ts";
import type { ActionStep } from "./step.ts";

/** Runs a job so that nothing is paid for twice: it starts from what earlier jobs left, and leaves its own. */
export async function resuming<Result>(
  step: ActionStep,
  job: (options: TrialOptions) => Promise<Result>,
): Promise<Result> {
  const { inputs, trigger, dirs } = step;
  const { suite, concurrency } = inputs;
  const { out, store, cache, recordings } = dirs;
  const options = { suite, concurrency, out, store, cache, recordings, resume: "if-same" } as const;
  // A log that an earlier step left here is not a new measurement.
  if (trigger.kind === "branch") rmSync(dirs.out, { recursive: true, force: true });
  // Only a pull request's own runs can read its cache.
  if (!inputs.cache || (trigger.kind !== "pull" && wouldExposeLibrary(inputs))) return job(options);

  const [log, tools] = [logOf(step), toolsOf(step)];
  const [ofThisCommit] = await Promise.all([restore(log), tools && restore(tools)]);
  if (trigger.kind === "pull" && trigger.privileged && !logState(log)) await restoreLastReport(step, trigger.number);
  const before = { log: logState(log), tools: tools && toolsState(tools) };
  // An entry that cannot be read would otherwise fail every later run.
  if (!before.log) rmSync(dirs.out, { recursive: true, force: true });
  const handOnRecordings = await restoreRecordings(step);
  leaveForPostStep(log);
  try {
    return await job(options);
  } finally {
    // Another commit's log is saved under this one too, or a re-run of an old job would displace it as the newest.
    const after = logState(log);
    if (after && (after !== before.log || !ofThisCommit)) await save(log);
    leaveForPostStep(null);
    if (!step.context.signal.aborted) await handOnRecordings();
    // What pull_request_target saves, every branch restores, and a pull request's code could have changed it.
    const mayShare = trigger.kind !== "pull" || !trigger.privileged;
    // After a cancel the runner allows seconds, and only the log is expensive to lose.
    if (tools && mayShare && !step.context.signal.aborted && toolsState(tools) !== before.tools) {
      (await import("../agents/cli/install.ts")).pruneUnusedVersions(tools.dir);
      await save(tools);
    }
  }
}

function logOf({ trigger, identity, inputs: { shard }, dirs }: ActionStep): CacheEntry {
  const start = `benchgate-log-${identity.slug}-${shard ? `${shard.index}of${shard.count}` : "all"}`;
  // Tomorrow's scheduled run has the same commit and must run new trials, so only a re-run resumes a record.
  if (trigger.kind !== "pull") return { dir: dirs.out, prefixes: [`${start}-run${thisRun().id}-${context.sha}-`] };
  const pull = `${start}-pr${trigger.number}-`;
  return { dir: dirs.out, prefixes: [`${pull}${trigger.head}-`, pull] };
}

function toolsOf({ identity, inputs, dirs }: ActionStep): CacheEntry | undefined {
  if (wouldExposeLibrary(inputs)) return undefined;
  // A new key each month drops libraries that are no longer used.
  const month = new Date().toISOString().slice(0, 7);
  return {
    dir: dirs.cache,
    prefixes: [`benchgate-tools-${identity.slug}-${process.platform}-${process.arch}-${month}-`],
  };
}

/** Empty where there is no trial to keep, or none that this release can read. */
function logState({ dir }: CacheEntry): string {
  try {
    const { header, trials } = readRun(dir);
    return trials.length > 0 ? `${header.startedAt} ${trials.length}` : "";
  } catch {
    return "";
  }
}

/** Entries are named by their content, and the deepest are the versions of a scoped npm package. */
function toolsState({ dir }: CacheEntry): string {
  return globSync("**", { cwd: dir, deep: 4, ignore: ["**/node_modules/**"], onlyDirectories: true })
    .sort()
    .join();
}
