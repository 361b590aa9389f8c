import { outcomesOf } from "../decide/attempts.ts";
import { FIGURES } from "../decide/metrics.ts";
import { PHASES, hasChanged } from "../decide/plans/record.ts";
import { countsOf } from "../decide/stats/counts.ts";
import { rounded } from "../decide/stats/sums.ts";
import { breachesOf, meansOf } from "../decide/summary.ts";
import { sortedSet, groupBy, largestGroup, recordOf } from "../lib/collections.ts";
import type { Run, TaskInfo, TrialRecord } from "../results/model.ts";
import type { Means, StoredArm, StoredTask } from "./format.ts";

/** What a task's new trials are added to. */
export interface Before {
  /** Unset where nothing is stored, and where its trials must not be compared with the stored ones. */
  stored?: TaskInfo["stored"];
  since: string | null;
  /** Its window is reset whatever the trials show. */
  renewed?: boolean;
}

/**
 * One arm's trials as the store keeps them. Fields are picked one by one, so that no prompt, answer or output can
 * reach the store, which anyone who can read the repository can read.
 */
export function armEntry(
  { header, trials }: Pick<Run, "header" | "trials">,
  name: string,
  runId: string,
  before: (task: TaskInfo) => Before,
): StoredArm {
  const own = outcomesOf(trials).filter((trial) => trial.arm === name);
  const byTask = groupBy(own, ({ task }) => task);
  const models = own.flatMap(({ model }) => model ?? []).sort();
  const arm = header.arms[name];
  return {
    treatment: arm?.treatment ?? name,
    fingerprint: arm?.fingerprint ?? null,
    agent: arm?.agent ?? null,
    agentVersion: arm?.agentVersion ?? null,
    model: arm?.model ?? largestGroup(models, (model) => model)[0] ?? null,
    skills: arm?.skills ?? [],
    mcpServers: arm?.mcpServers ?? [],
    tools: arm?.tools ?? [],
    tasks: header.tasks.map((task) => taskEntry(task, byTask.get(task.id) ?? [], runId, before(task))),
  };
}

function taskEntry(task: TaskInfo, trials: TrialRecord[], runId: string, before: Before): StoredTask {
  const planned = trials.filter((trial) => trial.planned);
  const fresh = trials.filter((trial) => trial.phase === PHASES.renew);
  const changed = before.stored !== undefined && (fresh.length > 0 || hasChanged(before.stored, countsOf(trials)));
  const kept = !changed ? planned : fresh.length > 0 ? fresh : trials;
  const told = trials.filter(({ tools, steps }) => tools !== undefined && steps != null);
  return {
    id: task.id,
    fingerprint: task.fingerprint,
    holdout: task.holdout ?? false,
    planned: countsOf(planned),
    extra: countsOf(trials.filter((trial) => !trial.planned)),
    kept: countsOf(kept),
    since: changed || before.renewed ? runId : before.since,
    broken: null,
    ...(task.replay?.result === "cleared" && { replayed: true }),
    means: storedMeans(kept),
    breached: sortedSet(trials.flatMap(breachesOf)),
    used:
      told.length === 0
        ? null
        : {
            tools: sortedSet(told.flatMap(({ tools = {} }) => Object.keys(tools))),
            skills: sortedSet(told.flatMap(({ skills = [] }) => skills)),
          },
  };
}

function storedMeans(trials: readonly TrialRecord[]): Means {
  const means = meansOf(trials, FIGURES);
  return recordOf(FIGURES, (figure) => {
    const value = means[figure] ?? Number.NaN;
    return value >= 0 && value < Infinity ? rounded(value) : null;
  });
}
