import { outcomesOf } from "../decide/attempts.ts";
import { countsOf } from "../decide/lanes.ts";
import { PHASES, hasChanged } from "../decide/plans/record.ts";
import { breachesOf, summarise } from "../decide/summary.ts";
import type { Run, TaskInfo, TrialRecord } from "../output/model.ts";
import { FIGURES, type Means, type StoredArm, type StoredTask } from "./format.ts";

/** What a task's new trials are added to. */
export interface Before {
  /** Unset where nothing is stored, and where its trials are not to be held against what is. */
  stored?: TaskInfo["stored"];
  since: string | null;
  /** Its window starts afresh whatever the trials show. */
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
  const byTask = new Map(header.tasks.map(({ id }): [string, TrialRecord[]] => [id, []]));
  for (const trial of own) byTask.get(trial.task)?.push(trial);
  const arm = header.arms[name];
  return {
    treatment: arm?.treatment ?? name,
    fingerprint: arm?.fingerprint ?? null,
    agent: arm?.agent ?? null,
    agentVersion: arm?.agentVersion ?? null,
    model: arm?.model ?? commonest(own.flatMap(({ model }) => model ?? [])),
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
    means: meansOf(kept),
    breached: distinct(trials.flatMap(breachesOf)),
    used:
      told.length === 0
        ? null
        : {
            tools: distinct(told.flatMap(({ tools = {} }) => Object.keys(tools))),
            skills: distinct(told.flatMap(({ skills = [] }) => skills)),
          },
  };
}

function meansOf(trials: readonly TrialRecord[]): Means {
  const summary = summarise(trials);
  const entries = FIGURES.map((figure) => {
    const value = summary[figure] ?? Number.NaN;
    return [figure, value >= 0 && value < Infinity ? Number(value.toPrecision(6)) : null];
  });
  return Object.fromEntries(entries) as Means;
}

function distinct(names: readonly string[]): string[] {
  return [...new Set(names)].sort();
}

function commonest(names: readonly string[]): string | null {
  const counts = new Map<string, number>();
  for (const name of names.toSorted()) counts.set(name, (counts.get(name) ?? 0) + 1);
  return [...counts].sort((one, other) => other[1] - one[1])[0]?.[0] ?? null;
}
