import { lostOf } from "../../decide/attempts.ts";
import { type FixedTask, againstStored, decideFixed } from "../../decide/fixed-sample.ts";
import type { Decision, Reason } from "../../decide/model.ts";
import type { Policy } from "../../decide/policy.ts";
import { listTasks } from "../../decide/reasons/text.ts";
import { bare } from "../../decide/stats/counts.ts";
import { groupBy } from "../../lib/collections.ts";
import { fingerprintOf } from "../../lib/input/hash.ts";
import { blankHeader } from "../header.ts";
import type { Conditions, Header, Run, TaskInfo, TrialRecord } from "../model.ts";
import { MAY_HAVE_FAILED } from "./model.ts";
import type { ImportedArm, ImportedArmTask } from "./select-arm.ts";

/** A side, or the stored baseline, which has counts and no trials. */
export type BaselineArm = ImportedArm | (Pick<ImportedArm, "info" | "tasks"> & Pick<Header, "warnings" | "alerts">);

/** The verdict on two sets of trials, as a run with the arms `baseline` and `candidate`. It takes over their trials. */
export function compareImportedArms(baseline: BaselineArm, candidate: ImportedArm, policy: Policy): Run {
  const stored = !("run" in baseline);
  const edited = [...candidate.tasks.values()].filter((task) => differ(task, baseline.tasks.get(task.info.id)));
  const comparable = new Map(baseline.tasks);
  for (const { info } of edited) comparable.delete(info.id);
  const infos = [...new Map([...comparable, ...candidate.tasks]).values()].map((task) => task.info);

  const tasks = infos.map(({ id, tags, difficulty }): FixedTask => {
    const [from, to] = [comparable.get(id), candidate.tasks.get(id)];
    const errors = { baseline: from?.lost ?? 0, candidate: to?.lost ?? 0 };
    const scores = from?.scores && to?.scores && { baseline: from.scores, candidate: to.scores };
    return {
      id,
      tags,
      difficulty,
      baseline: from?.summary ?? bare(),
      candidate: to?.summary ?? bare(),
      errors,
      scores,
    };
  });
  const before = stored ? [] : baseline.trials.filter((trial) => comparable.has(trial.task));
  const isSameArm = !stored && baseline.trials[0] === candidate.trials[0];
  const trials = asArm(isSameArm ? structuredClone(before) : before, "baseline").concat(
    asArm(candidate.trials, "candidate"),
  );

  const decision = unlessMostlyEdited(decideBothWays(tasks, trials, policy), edited.length, baseline.tasks.size);

  const own = candidate.run.header;
  const header: Header = {
    ...blankHeader("compare", own.suite.name),
    key: fingerprintOf(tasks),
    suite: own.suite,
    arms: { baseline: baseline.info, candidate: candidate.info },
    tasks: stored ? infos.map((info) => ({ ...info, stored: comparable.get(info.id)?.summary })) : infos,
    policy,
    conditions: own.conditions,
    alerts: stored ? baseline.alerts : [],
    warnings: [
      ...taskWarnings(baseline, candidate, edited),
      ...(stored ? [] : conditionWarnings(baseline.run.header.conditions, own.conditions)),
      ...trialWarnings(tasks, trials),
      ...new Set([...(stored ? baseline : baseline.run.header).warnings, ...own.warnings]),
    ],
  };
  const undone = tasks.reduce((total, { errors }) => total + (errors?.baseline ?? 0) + (errors?.candidate ?? 0), 0);
  return {
    header,
    trials,
    ending: {
      decision: stored ? { ...decision, tasks: decision.tasks.map(againstStored) } : decision,
      seconds: null,
      undone,
    },
  };
}

/** A verdict must not depend on whether a table's messages under `error` are errors or the reasons for fails. */
function decideBothWays(tasks: FixedTask[], trials: readonly TrialRecord[], policy: Policy): Decision {
  const decision = decideFixed(tasks, policy);
  const doubtful = groupBy(
    lostOf(trials).filter(({ warning }) => warning === MAY_HAVE_FAILED),
    ({ task }) => task,
  );
  if (doubtful.size === 0 || decision.verdict === "inconclusive") return decision;
  const asFails = tasks.map((task) => {
    const more = (arm: "baseline" | "candidate"): FixedTask["baseline"] => {
      const fails = doubtful.get(task.id)?.filter((trial) => trial.arm === arm).length ?? 0;
      return { ...task[arm], trials: task[arm].trials + fails };
    };
    return { ...task, baseline: more("baseline"), candidate: more("candidate") };
  });
  if (decideFixed(asFails, policy).verdict === decision.verdict) return decision;
  const text =
    "The verdict depends on whether rows with a message under `error` are errors or fails. Write `error` under `passed` for errors, or rename the column.";
  const reasons = decision.reasons.map((reason): Reason =>
    reason.verdict === "regression" ? { ...reason, verdict: "inconclusive" } : reason,
  );
  return {
    ...decision,
    verdict: "inconclusive",
    reasons: [{ kind: "base", verdict: "inconclusive", text }, ...reasons],
  };
}

/** A pass on the few tasks that stayed the same says little of the suite. */
function unlessMostlyEdited(decision: Decision, edited: number, all: number): Decision {
  if (decision.verdict !== "pass" || edited <= all / 2) return decision;
  const text = `${edited} of the baseline's ${all} tasks have changed, so too few could be compared.`;
  const reasons: Reason[] = [{ kind: "base", verdict: "inconclusive", text }, ...decision.reasons];
  return { ...decision, verdict: "inconclusive", reasons };
}

function differ(one: ImportedArmTask, other: ImportedArmTask | undefined): boolean {
  const [a, b] = [one.info.fingerprint, other?.info.fingerprint];
  return Boolean(a && b && a !== b);
}

/** In place, since a copy would double the memory that a large table takes. */
function asArm(trials: TrialRecord[], arm: string): TrialRecord[] {
  for (const trial of trials) trial.arm = arm;
  return trials;
}

function taskWarnings(baseline: BaselineArm, candidate: ImportedArm, edited: readonly ImportedArmTask[]): string[] {
  const onlyIn = (one: BaselineArm, other: BaselineArm): TaskInfo[] =>
    [...one.tasks.values()].map((task) => task.info).filter(({ id }) => !other.tasks.has(id));
  const groups: [TaskInfo[], string][] = [
    [edited.map((task) => task.info), "the fingerprint differs, so the prompt, rubric, files or limits have changed"],
    [onlyIn(baseline, candidate), "in the baseline only"],
    [baseline.tasks.size > 0 ? onlyIn(candidate, baseline) : [], "in the candidate only"],
  ];
  return groups.flatMap(([tasks, why]) => (tasks.length > 0 ? [`Not comparable: ${listTasks(tasks)} (${why}).`] : []));
}

function conditionWarnings(baseline: Conditions, candidate: Conditions): string[] {
  const described = ({ timeoutMs, judge, library, sandbox, concurrency }: Conditions): [string, unknown][] => [
    ["time limit", timeoutMs && `${timeoutMs / 1000} s`],
    ["judge", judge],
    ["library", library?.commit ?? library?.fingerprint],
    ["sandbox", sandbox && (sandbox.on ? "on" : "off")],
    ["concurrency", concurrency],
  ];
  const other = new Map(described(candidate));
  return described(baseline)
    .filter(([name, value]) => value != null && other.get(name) != null && value !== other.get(name))
    .map(
      ([name, value]) =>
        `The ${name} is not comparable: ${String(value)} in the baseline, ${String(other.get(name))} in the candidate.`,
    );
}

function trialWarnings(tasks: readonly FixedTask[], trials: readonly TrialRecord[]): string[] {
  const lost = tasks.filter(({ errors }) => errors?.baseline || errors?.candidate);
  return [
    ...(lost.length > 0 ? [`Errors count as neither passes nor fails, and are left out of ${listTasks(lost)}.`] : []),
    ...(trials.some((trial) => !trial.planned)
      ? [
          "Some trials were run because of earlier outcomes, so the false alarm rate (alpha) is only approximate here. For an exact one, use trials from `benchgate run`.",
        ]
      : []),
  ];
}
