import { lostOf } from "../../decide/attempts.ts";
import { sum } from "../../decide/stats/sums.ts";
import { once } from "../../lib/collections.ts";
import { InputError } from "../../lib/input/errors.ts";
import { fingerprintOf } from "../../lib/input/hash.ts";
import { plural, whole } from "../../lib/text/format.ts";
import { blankHeader } from "../header.ts";
import type { ArmInfo, Run, TaskInfo, TrialRecord } from "../model.ts";
import { trialNumber } from "../trial-number.ts";
import type { Imported } from "./model.ts";

export interface ImportedRun extends Run {
  /** What the agent answered, where the file says so and there is no transcript to read it from. */
  answers?: Map<TrialRecord, string>;
  /** By arm, where arms of one file may differ in what a task is. */
  fingerprints?: Map<string, Map<string, string>>;
}

/** Makes one run, with an arm for each system, of what importers have read. */
export function assemble(parts: readonly Imported[], name: string, file: string): ImportedRun {
  const arms = new Map<string, ArmInfo>();
  const tasks = new Map<string, TaskInfo>();
  const fingerprints = new Map<string, Map<string, string>>();
  const answers = new Map<TrialRecord, string>();
  const counts = new Map<string, number>();
  const latest = new Map<string, Map<string, TrialRecord>>();
  const trials: TrialRecord[] = [];

  for (const { system, task, report, answer, identity, label } of parts.flatMap((part) => part.trials)) {
    const arm = system.treatment;
    once(arms, arm, () => blankArm(system));
    if (!tasks.get(task.id)?.fingerprint) tasks.set(task.id, task.fingerprint ? task : (tasks.get(task.id) ?? task));
    if (task.fingerprint !== null) {
      const own = fingerprints.get(arm) ?? new Map<string, string>();
      if ((own.get(task.id) ?? task.fingerprint) !== task.fingerprint) {
        const problem = `${arm} has trials of two versions of "${task.id}", which cannot be combined. Give one run at a time.`;
        throw new InputError(problem, { file });
      }
      fingerprints.set(arm, own.set(task.id, task.fingerprint));
    }
    const cell = JSON.stringify([arm, task.id]);
    const earlier = identity === undefined ? undefined : latest.get(cell)?.get(identity);
    if (earlier && earlier.outcome !== "error") continue;
    const index = earlier?.index ?? counts.get(cell) ?? 0;
    if (!earlier) counts.set(cell, index + 1);
    const attempt = earlier ? earlier.attempt + 1 : 0;
    const trial: TrialRecord = {
      task: task.id,
      arm,
      phase: "import",
      index,
      attempt,
      seed: 0,
      planned: true,
      ...report,
    };
    if (label !== undefined && label !== trialNumber(trial)) trial.label = label;
    trials.push(trial);
    if (identity !== undefined) once(latest, cell, () => new Map()).set(identity, trial);
    if (answer !== undefined) answers.set(trial, answer);
  }
  if (trials.length === 0) {
    const why = parts.find((part) => part.whyEmpty)?.whyEmpty ?? "it contains no results.";
    throw new InputError(`there are no trials here: ${why}`, { file });
  }

  const names = new Set(parts.flatMap((part) => part.name ?? []));
  const warnings = new Set(
    parts.flatMap((part) => (part.trials.length > 0 || parts.length === 1 ? part.warnings : [])),
  );
  const header = {
    ...blankHeader("table", names.size === 1 ? [...names].join("") : name),
    key: fingerprintOf(trials.map(({ task, arm, outcome }) => `${task} ${arm} ${outcome}`)),
    arms: Object.fromEntries(arms),
    tasks: [...tasks.values()],
    warnings: [...warnings, ...missingTrials(parts, sum([...counts.values()]))],
  };
  return {
    header,
    trials,
    ending: { decision: null, seconds: null, undone: lostOf(trials).length },
    answers,
    fingerprints,
  };
}

export function blankArm(known: Pick<ArmInfo, "treatment"> & Partial<ArmInfo>): ArmInfo {
  return {
    commit: null,
    fingerprint: null,
    agent: null,
    agentVersion: null,
    model: null,
    skills: [],
    mcpServers: [],
    ...known,
  };
}

/** A job that was killed leaves no file for the trials that it never finished. */
function missingTrials(parts: readonly Imported[], found: number): string[] {
  const planned = sum(parts.map((part) => part.planned ?? 0));
  return found < planned ? [`The job has results for only ${whole(found)} of its ${plural(planned, "trial")}.`] : [];
}
