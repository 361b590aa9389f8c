import type { TaskTest } from "./confirm/pass-rates.ts";
import type { Confirmation } from "./confirm/sequential-test.ts";
import type { GateState } from "./gate-state.ts";
import type { Counts, Status, TaskDecision } from "./model.ts";
import type { TaskScreen } from "./screen/task.ts";
import { bare, rateOf } from "./stats/counts.ts";

/** A task has drifted when neither arm keeps this share of its stored rate. */
const DRIFTED_TO = 0.5;
/** Unless the candidate still looks this much worse than the base. */
const STILL_WORSE = 3;
/** Later pairs can show that an opening run of passes was luck. */
const LEAST_IMPROVED = 0.75;

export function decideTasks({ tasks, confirmations, pairs }: GateState): TaskDecision[] {
  const own = new Map(confirmations.task.map((confirmation) => [confirmation.test.task, confirmation]));
  return tasks.map((task) => {
    const { id, guarded, trials, warmUp, base } = task;
    const [baseline, candidate] = [trials.counts(id, "baseline"), trials.counts(id, "candidate")];
    const confirmation = own.get(task);
    const cut = task.failed || pairs.failed.has(task) || !task.settled || confirmation?.waiting;
    const status = confirmation?.proven ? "regressed" : cut ? "undecided" : statusOf(task, candidate, confirmation);
    const stored = warmUp === 0 && base ? bare(base) : null;
    return { id, status, guarded, stored, baseline, candidate };
  });
}

function statusOf(task: TaskScreen, candidate: Counts, confirmation: Confirmation<TaskTest> | undefined): Status {
  if (!task.guarded) return task.improved && rateOf(candidate) >= LEAST_IMPROVED ? "improved" : "unguarded";
  if (!confirmation) return "ok";
  const { test } = confirmation;
  const down = Math.max(rateOf(test.baseline), rateOf(test.candidate)) < DRIFTED_TO * rateOf(bare(task.base));
  if (down && test.evidence < STILL_WORSE) return "drifted";
  return test.evidence > 1 || test.candidate.passed === 0 ? "suspect" : "ok";
}
