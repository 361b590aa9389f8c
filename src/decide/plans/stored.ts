import { RULE } from "../constants.ts";
import { isShared } from "../critical-checks.ts";
import { type FixedTask, againstStored, decideFixed } from "../fixed-sample.ts";
import type { Attempt, Decision, GateTask, Reason, TaskDecision } from "../model.ts";
import type { Planner, PlanStep } from "../planner.ts";
import type { Policy } from "../policy.ts";
import { listTasks } from "../reasons/text.ts";
import { budgetReason, errorsReason } from "../reasons/unfinished.ts";
import { atBest, isLowOnOtherCode, ofThisBase } from "../stale.ts";
import { bare } from "../stats/counts.ts";
import { summarise } from "../summary.ts";
import type { TrialLog } from "../trial-log.ts";
import { byImportance, verdictOf } from "../verdict.ts";
import { fixedPlanner } from "./fixed.ts";

type Planned = GateTask & { trials: number };

/** For `confirm: false`: the base never runs, and a fixed number of trials is tested against the stored ones. */
export function storedPlanner(gateTasks: readonly GateTask[], policy: Policy): Planner<Omit<Decision, "rounds">> {
  const tasks = gateTasks.map((task) => ({
    ...task,
    trials: Math.max(policy.trials, task.critical ? RULE.criticalTrials : 1),
  }));
  const fixed = fixedPlanner({
    tasks: tasks.filter(({ replayed }) => !replayed),
    arms: ["candidate"],
    trials: policy.trials,
    phase: "screen",
  });
  return {
    next(trials) {
      const step = fixed.next(trials);
      return { needed: step.needed, end: () => decide(tasks, policy, trials, step) };
    },
  };
}

function decide(
  tasks: readonly Planned[],
  policy: Policy,
  trials: TrialLog,
  step: PlanStep<string[]>,
): Omit<Decision, "rounds"> {
  const compared = tasks.map((task): FixedTask => ({
    ...task,
    baseline: task.stored ?? bare(),
    // A task that replay cleared is as it was, which floors and limits on the whole suite must count.
    candidate: task.replayed
      ? (task.stored ?? bare())
      : { ...summarise(outcomesOf(task, trials)), breached: trials.breaches(task.id, "candidate") },
  }));
  const decision = decideFixed(compared, policy);
  const hidden = hiddenByOtherCode(compared, decision, policy);
  const [notRun, overBudget] = [new Set(step.end()), new Set(step.needed.map(({ task }) => task))];
  const erred = tasks.filter(({ id }) => notRun.has(id) && !overBudget.has(id));
  const open = tasks.filter(({ id }) => overBudget.has(id));
  const unrecorded = tasks.filter(({ stored }) => !stored?.trials);
  const excused = tasks.filter((task) => !task.replayed && (hidden.has(task.id) || isExcusedByOtherCode(task, trials)));
  const reasons = byImportance([
    ...(erred.length > 0 ? [errorsReason(erred, trials)] : []),
    ...(open.length > 0 ? [budgetReason([listTasks(open)], policy.budget, trials.stop)] : []),
    ...(unrecorded.length > 0 ? [unrecordedReason(unrecorded)] : []),
    ...(excused.length > 0 ? [staleReason(excused)] : []),
    // The reasons above say why trials are missing.
    ...decision.reasons.filter(({ kind }) => kind !== "missing" && (kind !== "base" || unrecorded.length === 0)),
  ]);
  const cleared = new Set(tasks.filter(({ replayed }) => replayed).map(({ id }) => id));
  const decided = decision.tasks.map(againstStored).map((task): TaskDecision => {
    if (cleared.has(task.id) && task.stored) return { ...task, candidate: bare(), replayed: true };
    const cut = !task.stored || (notRun.has(task.id) && task.status !== "regressed");
    return cut ? { ...task, status: "undecided" } : task;
  });
  return { verdict: verdictOf(reasons), reasons, tasks: decided };
}

/** The tasks that would have regressed, but for the failures that other code has in the store. */
function hiddenByOtherCode(tasks: readonly FixedTask[], decision: Decision, policy: Policy): Set<string> {
  if (!tasks.some(({ baseline }) => atBest(baseline))) return new Set();
  const best = tasks.map((task) => ({ ...task, baseline: atBest(task.baseline) ?? task.baseline }));
  const hidden = decideFixed(best, policy).tasks.filter(
    ({ status }, at) =>
      status === "regressed" && decision.tasks[at]!.status !== "regressed" && atBest(tasks[at]!.baseline),
  );
  return new Set(hidden.map(({ id }) => id));
}

function isExcusedByOtherCode({ id, stored }: GateTask, trials: TrialLog): boolean {
  if (!stored) return false;
  const own = ofThisBase(stored).breached;
  const breaches = trials.breaches(id, "candidate");
  if (breaches.some((check) => isShared(check, stored.breached) && !isShared(check, own))) return true;
  const counts = trials.counts(id, "candidate");
  return isLowOnOtherCode(stored) && counts.trials > 0 && counts.passed === 0;
}

function staleReason(tasks: readonly GateTask[]): Reason {
  const text = `${listTasks(tasks)} failed with this change and on earlier commits, but the base itself is not known to fail, and \`confirm: false\` never runs it. Run \`record\` on the base, or remove \`confirm: false\`.`;
  return { kind: "base", verdict: "inconclusive", text };
}

function unrecordedReason(tasks: readonly GateTask[]): Reason {
  const text = `Nothing is stored for ${listTasks(tasks)}, and \`confirm: false\` never runs the base. Run \`record\` on it.`;
  return { kind: "base", verdict: "inconclusive", text };
}

function outcomesOf({ id, trials: count }: Planned, trials: TrialLog): Attempt[] {
  const ended = Array.from({ length: count }, (_, index) => trials.get(id, "candidate", index));
  return ended.filter((trial) => typeof trial === "object");
}
