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

export function decisionOf(examination: GateState, policy: Policy, trials: TrialLog): Omit<Decision, "rounds"> {
  const tasks = decideTasks(examination);
  const reasons = byImportance([
    ...provenReasons(examination, tasks),
    ...unfinishedReasons(examination, tasks, policy, trials),
    ...nearMisses(examination),
    ...limitReasons(examination, policy),
  ]);
  return { verdict: verdictOf(reasons), reasons, tasks };
}

function nearMisses({ accounts }: GateState): Reason[] {
  return accounts.suite
    .filter(({ proven, waiting, wager }) => !proven && !waiting && wager.evidence >= NOTABLE)
    .map(({ wager }) => {
      const rates = `${percent(wager.rate("candidate"))} with this change and ${percent(wager.rate("baseline"))} on the base`;
      const text = `The pass rate looked lower, ${rates}, but ${wager.pairs} pairs of trials did not prove it.`;
      return { kind: "suspect", verdict: "pass", text };
    });
}
