import { percent } from "../lib/text/format.ts";
import type { GateState } from "./gate-state.ts";
import type { Decision, Reason } from "./model.ts";
import type { Policy } from "./policy.ts";
import { limitReasons } from "./reasons/limits.ts";
import { provenReasons } from "./reasons/proven.ts";
import { unfinishedReasons } from "./reasons/unfinished.ts";
import { decideTasks } from "./task-statuses.ts";
import type { TrialLog } from "./trial-log.ts";
import { byImportance, verdictOf } from "./verdict.ts";

/** Evidence of a broad drop that is worth a remark, though it fell short of proof. */
const NOTABLE = 4;

export function decisionOf(state: GateState, policy: Policy, trials: TrialLog): Omit<Decision, "rounds"> {
  const tasks = decideTasks(state);
  const reasons = byImportance([
    ...provenReasons(state, tasks),
    ...unfinishedReasons(state, tasks, policy, trials),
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
