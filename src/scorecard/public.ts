import type { ArmInfo, Run, TaskInfo, TrialRecord } from "../output/model.ts";
import { withoutDetails } from "./withhold.ts";

export interface PublicRun extends Run {
  isPublic: true;
}

/**
 * A run that may be shown to outsiders: names, outcomes and figures. It lists what to keep, so that a field added
 * later stays private. Holdout tasks lose their names too.
 */
export function publicRun({ header, trials, ending }: Run): PublicRun {
  const holdouts = header.tasks.filter(({ holdout }) => holdout);
  const aliases = new Map(holdouts.map(({ id }, index) => [id, `(holdout ${index + 1})`]));
  const nameOf = (id: string): string => aliases.get(id) ?? id;
  const { decision } = ending;
  const { library, judge, timeoutMs, concurrency, sandbox } = header.conditions;
  const arms = Object.entries(header.arms).map(([name, arm]) => [name, publicArm(arm)] as const);
  const isPreview = ({ arm }: TrialRecord): boolean => header.kind === "gate" && arm === "preview";

  return {
    isPublic: true,
    header: {
      format: header.format,
      kind: header.kind,
      benchgate: header.benchgate,
      id: header.id,
      key: "",
      shard: header.shard,
      startedAt: header.startedAt,
      suite: { name: header.suite.name, version: header.suite.version, path: null },
      arms: Object.fromEntries(arms),
      tasks: header.tasks.map((task) => publicTask(task, nameOf)),
      previews: [],
      policy: header.policy,
      conditions: {
        library: library && { repo: null, commit: library.commit, fingerprint: library.fingerprint },
        judge,
        timeoutMs,
        concurrency,
        sandbox: sandbox && { on: sandbox.on },
      },
      change: null,
      warnings: [],
      alerts: [],
      reproduce: null,
    },
    trials: trials.filter((trial) => !isPreview(trial)).map((trial) => publicTrial(trial, nameOf(trial.task))),
    ending: {
      seconds: ending.seconds,
      undone: ending.undone,
      catchRate: ending.catchRate,
      certificates: ending.certificates,
      decision: decision && {
        verdict: decision.verdict,
        rounds: decision.rounds,
        reasons: decision.reasons
          .filter(({ verdict }) => verdict !== "pass")
          .map((reason) => withoutDetails({ ...reason, task: reason.task && nameOf(reason.task) })),
        tasks: decision.tasks.map((task) => ({ ...task, id: nameOf(task.id), stored: null })),
      },
    },
  };
}

function publicArm({ treatment, commit, workingTree, fingerprint, agent, agentVersion, model }: ArmInfo): ArmInfo {
  // A command line or an address would name paths.
  const name = agent !== null && /[\s/\\]/.test(agent) ? null : agent;
  return { treatment, commit, workingTree, fingerprint, agent: name, agentVersion, model, skills: [], mcpServers: [] };
}

function publicTask(task: TaskInfo, nameOf: (id: string) => string): TaskInfo {
  const { id, tags, difficulty, holdout, rough, derivedFrom, stored, storedControl } = task;
  return {
    id: nameOf(id),
    fingerprint: null,
    tags: holdout ? [] : tags,
    difficulty,
    holdout,
    rough,
    derivedFrom: derivedFrom && nameOf(derivedFrom),
    stored: stored && { ...stored, breached: undefined },
    storedControl: storedControl && { ...storedControl, breached: undefined },
  };
}

function publicTrial(trial: TrialRecord, task: string): TrialRecord {
  const { arm, phase, index, attempt, seed, planned, outcome, tokens, seconds, steps, friction, fallback } = trial;
  const { costUsd, uncachedCostUsd, judgeCostUsd } = trial;
  const key = { task, arm, phase, index, attempt, seed, planned };
  return { ...key, outcome, costUsd, uncachedCostUsd, judgeCostUsd, tokens, seconds, steps, friction, fallback };
}
