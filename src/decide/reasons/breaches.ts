import { sortedSet } from "../../lib/collections.ts";
import { breachReason, breachText, isShared } from "../critical-checks.ts";
import type { GateState } from "../gate-state.ts";
import type { Reason } from "../model.ts";
import type { TaskScreen } from "../screen/task.ts";
import type { Counts } from "../stats/counts.ts";
import { sum } from "../stats/sums.ts";

/** Breaches in the pairs that bring back one which the base no longer shows. A single one may be a rare breach of both. */
const REPEATED = 2;

/** A new breach blocks at once. One that the base branch has too, in any task, blocks where it has become more frequent. */
export function breachReasons({ tasks, confirmations }: GateState): Reason[] {
  const onBase = sortedSet(tasks.flatMap((task) => task.baseBreaches));
  // In one task it may be a fault that has been fixed since. In several it keeps happening.
  const recurs = (check: string): boolean =>
    tasks.filter(({ task }) => isShared(check, task.stored?.breached)).length > 1;
  const tests = new Map(confirmations.breach.map((each) => [each.test.check, each]));

  const reasonFor = (task: TaskScreen, check: string): Reason => {
    const reason = breachReason(task.id, check, onBase);
    const { test, proven, waiting } = tests.get(check) ?? {};
    const seen = test?.tasks.get(task);
    if (proven && seen && seen.candidate.passed < seen.baseline.passed) {
      const rates = `in ${breachCount(seen.candidate)} trials with this change, and ${breachCount(seen.baseline)} on the base`;
      return { ...reason, verdict: "regression", text: `${breachText(task.id, check)} ${rates}.` };
    }
    if (reason.verdict === "pass") return reason;
    const paired = [...(test?.tasks.values() ?? [])].map(({ candidate }) => candidate);
    const isRare = paired.length > 0 && !waiting && sum(paired.map(breachesIn)) < REPEATED;
    if (isRare && recurs(check)) {
      const text = `${breachText(task.id, check)}, as earlier commits of the base branch did. Paired trials did not show a rise.`;
      return { ...reason, verdict: "pass", text };
    }
    const unasked = !test?.tasks.size && task.trials.counts(task.id, "baseline").trials === 0;
    return unasked ? { ...reason, text: `${reason.text} The base could not be run to see if it does too.` } : reason;
  };
  return tasks.flatMap((task) => task.trials.breaches(task.id, "candidate").map((check) => reasonFor(task, check)));
}

function breachesIn({ passed, trials }: Counts): number {
  return trials - passed;
}

function breachCount(counts: Counts): string {
  return `${breachesIn(counts)} of ${counts.trials}`;
}
