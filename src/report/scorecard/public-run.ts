import { metricsOf } from "../../decide/metrics.ts";
import type { ArmInfo, Run, TaskInfo, TrialRecord } from "../../results/model.ts";
import { isImported } from "./arms.ts";
import { withoutDetails } from "./hide-holdouts.ts";

// Other tools name a system by its command, its address or its prompt.
const NOT_A_NAME = /: |:\/\/|\\|(^|[\s:])[.~]{0,2}\/|^exec:/;

// A live trace is known by the path of its file.
const TRACE_PATH = /^\.{0,2}\/|\.(json|jsonl|ndjson|log|txt)\b/i;

export interface PublicRun extends Run {
  isPublic: true;
}

/**
 * A run that may be shown to outsiders: names, outcomes and figures. It lists what to keep, so that a field added
 * later stays private. Holdout tasks lose their names too, as does whatever is named by a prompt or a path.
 */
export function publicRun({ header, trials, ending }: Run): PublicRun {
  const nameOf = aliasing(
    "task",
    header.tasks
      .filter((task) => task.holdout || (isImported(header) && (TRACE_PATH.test(task.id) || quotesPrompt(task))))
      .map(({ id }) => id),
  );
  const treatments = Object.values(header.arms).map(({ treatment }) => treatment);
  const treatmentOf = aliasing(
    "treatment",
    treatments.filter((name) => NOT_A_NAME.test(name)),
  );
  const { decision } = ending;
  const { library, judge, timeoutMs, concurrency, sandbox } = header.conditions;
  const arms = Object.entries(header.arms).map(
    ([name, arm]) => [treatmentOf(name), publicArm(arm, treatmentOf)] as const,
  );
  const isPreview = ({ arm }: TrialRecord): boolean => header.kind === "gate" && arm.startsWith("preview");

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
    trials: trials
      .filter((trial) => !isPreview(trial))
      .map((trial) => publicTrial({ ...trial, task: nameOf(trial.task), arm: treatmentOf(trial.arm) })),
    ending: {
      seconds: ending.seconds,
      undone: ending.undone,
      catchRate: ending.catchRate,
      typicalCatchRate: ending.typicalCatchRate,
      certificates: ending.certificates?.map((certificate) => ({
        ...certificate,
        breaches: undefined,
        breachRates: undefined,
      })),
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

function aliasing(word: string, hidden: string[]): (name: string) => string {
  const aliases = new Map(hidden.map((name, index) => [name, `(${word} ${index + 1})`]));
  return (name) => aliases.get(name) ?? name;
}

/** promptfoo's tests are known by their variables, unless they have a description. */
function quotesPrompt({ id, prompt = "" }: TaskInfo): boolean {
  return id.includes("=") || (id.includes(" ") && prompt.includes(id.slice(0, 40)));
}

function publicArm(arm: ArmInfo, treatmentOf: (name: string) => string): ArmInfo {
  const { commit, workingTree, fingerprint, agentVersion } = arm;
  const [agent = null, model = null] = [arm.agent, arm.model].map((name) =>
    NOT_A_NAME.test(name ?? "") ? null : name,
  );
  const treatment = treatmentOf(arm.treatment);
  return { treatment, commit, workingTree, fingerprint, agent, agentVersion, model, skills: [], mcpServers: [] };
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
    stored: stored && { ...stored, breached: undefined, onBase: undefined },
    storedControl: storedControl && { ...storedControl, breached: undefined, onBase: undefined },
  };
}

function publicTrial(trial: TrialRecord): TrialRecord {
  const { task, arm, phase, index, attempt, seed, planned, outcome, uncachedCostUsd, judgeCostUsd, userCostUsd } =
    trial;
  const key = { task, arm, phase, index, attempt, seed, planned };
  return {
    ...key,
    outcome,
    uncachedCostUsd,
    judgeCostUsd,
    userCostUsd,
    // Anything but a number could be a path or a prompt.
    label: /^\d+$/.test(trial.label ?? "") ? trial.label : undefined,
    faultsFired: trial.faultsFired,
    score: trial.score,
    ...metricsOf(trial),
  };
}
