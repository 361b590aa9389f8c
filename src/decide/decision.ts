import { percent } from "../lib/text/format.ts";
import type { TaskTest } from "./confirm/pass-rates.ts";
import type { Confirmation } from "./confirm/sequential-test.ts";
import type { GateState } from "./gate-state.ts";
import type { Counts, Status, TaskDecision, Decision, Reason } from "./model.ts";
import type { Policy } from "./policy.ts";
import { limitReasons } from "./reasons/limits.ts";
import { provenReasons } from "./reasons/proven.ts";
import { unfinishedReasons } from "./reasons/unfinished.ts";
import type { TaskScreen } from "./screen/task.ts";
import { bare, rateOf } from "./stats/counts.ts";
import type { TrialLog } from "./trial-log.ts";
import { unfinishedOnBase } from "./unfinished-base.ts";
import { byImportance, verdictOf } from "./verdict.ts";

/** Evidence of a broad drop that is worth a remark, though it fell short of proof. */
const NOTABLE = 4;

export function decisionOf(state: GateState, policy: Policy, trials: TrialLog): Omit<Decision, "rounds"> {
  const cutShort = unfinishedOnBase(trials.entries);
  const tasks = decideTasks(state, cutShort);
  const reasons = byImportance([
    ...provenReasons(state, tasks),
    ...unfinishedReasons(state, tasks, policy, trials, cutShort),
    ...nearMisses(state),
    ...limitReasons(state, policy),
  ]);
  return { verdict: verdictOf(reasons), reasons, tasks };
}

function nearMisses({ confirmations }: GateState): Reason[] {
  return confirmations.suite
    .filter(({ proven, waiting, test }) => !proven && !waiting && test.evidence >= NOTABLE)
    .map(({ test }) => {
      const rates = `${percent(test.rate("candidate"))} with this change and ${percent(test.rate("baseline"))} on the base`;
      const text = `The pass rate looked lower, ${rates}, but ${test.pairs} pairs of trials did not prove it.`;
      return { kind: "suspect", verdict: "pass", text };
    });
}

/** A task has drifted when neither arm keeps this share of its stored rate. */
const DRIFTED_TO = 0.5;
/** Unless the candidate still looks this much worse than the base. */
const STILL_WORSE = 3;
/** Later pairs can show that an opening run of passes was luck. */
const LEAST_IMPROVED = 0.75;

function decideTasks({ tasks, confirmations, pairs, alone }: GateState, cutShort: Map<string, string>): TaskDecision[] {
  const inDoubt = new Set(
    alone
      .filter(({ needed, failed, contradicts }) => needed.length > 0 || failed || contradicts)
      .map(({ task }) => task),
  );
  const own = new Map(confirmations.task.map((confirmation) => [confirmation.test.task, confirmation]));
  return tasks.map((task) => {
    const { id, guarded, trials } = task;
    const [baseline, candidate] = [trials.counts(id, "baseline"), trials.counts(id, "candidate")];
    const confirmation = own.get(task);
    const cut =
      task.failed ||
      pairs.failed.has(task) ||
      !task.settled ||
      confirmation?.waiting ||
      inDoubt.has(task) ||
      cutShort.has(id);
    const status = confirmation?.proven ? "regressed" : cut ? "undecided" : statusOf(task, candidate, confirmation);
    const stored = task.task.stored?.trials ? bare(task.task.stored) : null;
    return { id, status, guarded, stored, baseline, candidate, ...(task.task.replayed && { replayed: true }) };
  });
}

function statusOf(task: TaskScreen, candidate: Counts, confirmation: Confirmation<TaskTest> | undefined): Status {
  if (!confirmation && task.improved && rateOf(candidate) >= LEAST_IMPROVED) return "improved";
  if (!confirmation) return task.guarded ? "ok" : "unguarded";
  const { test } = confirmation;
  // It was never given pairs of its own, because a broad drop explains it.
  if (test.candidate.trials === 0) return "suspect";
  if (!task.reliable && test.score) {
    const isDown = Math.max(test.score.mean("baseline"), test.score.mean("candidate")) < DRIFTED_TO * task.base!.score!;
    return isDown && test.evidence < STILL_WORSE ? "drifted" : test.evidence > 1 ? "suspect" : "ok";
  }
  const down = Math.max(rateOf(test.baseline), rateOf(test.candidate)) < DRIFTED_TO * rateOf(bare(task.base));
  if (down && test.evidence < STILL_WORSE) return "drifted";
  return test.evidence > 1 || test.candidate.passed === 0 ? "suspect" : "ok";
}
