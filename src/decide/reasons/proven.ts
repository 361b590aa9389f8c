import { percent, plural } from "../../lib/text/format.ts";
import type { Confirmation, SequentialTest } from "../confirm/sequential-test.ts";
import { breachReason } from "../critical-checks.ts";
import { floorName, floorTasks } from "../floors.ts";
import type { GateState } from "../gate-state.ts";
import { describeIncrease } from "../metric-increase.ts";
import { METRIC_TABLE } from "../metrics.ts";
import type { Reason, TaskDecision } from "../model.ts";
import type { TaskScreen } from "../screen/task.ts";
import { capitalised, causeOf, exactPercent, listTasks, passCount } from "./text.ts";

/** What the pairs proved, and the breaches, which need no proof. */
export function provenReasons({ tasks, confirmations }: GateState, decided: readonly TaskDecision[]): Reason[] {
  const verdict = "regression";
  return [
    ...tasks.flatMap(breachReasons),
    ...decided
      .filter(({ status }) => status === "regressed")
      .map(({ id, baseline, candidate }): Reason => {
        const text = `\`${id}\` passed ${passCount(candidate)} trials with this change, and ${passCount(baseline)} on the base.`;
        return { kind: "task", verdict, task: id, text };
      }),
    ...proven(confirmations.suite).map((test): Reason => {
      const fall = `from ${percent(test.rate("baseline"))} on the base to ${percent(test.rate("candidate"))}`;
      const text = `The pass rate across ${plural(test.tasks, "task")} fell ${fall}, in ${test.pairs} pairs of trials.`;
      return { kind: "suite", verdict, text };
    }),
    ...proven(confirmations.floor).map(({ floor, worse }): Reason => {
      const fall = `from ${percent(worse.rate("baseline"))} to ${percent(worse.rate("candidate"))} in ${worse.pairs} pairs`;
      const text = `The pass rate of ${floorTasks(floor)} fell ${fall}, under the floor of ${exactPercent(floor.passRate)}.`;
      return { kind: "floor", verdict, subject: floorName(floor), text };
    }),
    ...proven(confirmations.efficiency).map(({ metric, limit, figures }): Reason => {
      const rise = `${capitalised(METRIC_TABLE[metric].name)} ${describeIncrease(metric, figures)}`;
      return {
        kind: "efficiency",
        verdict,
        subject: metric,
        text: `${rise}, past the limit of +${exactPercent(limit)}.`,
      };
    }),
    ...proven(confirmations.errors).map(({ errors, attempts, cause, tasks: where }): Reason => {
      const counts = `${errors.candidate} of ${attempts} attempts, against ${errors.baseline} on the base beside them`;
      return {
        kind: "errors",
        verdict,
        text: `This change causes errors: ${counts}, in ${listTasks([...where])}${causeOf(cause)}.`,
      };
    }),
  ];
}

function proven<Kind extends SequentialTest>(confirmations: readonly Confirmation<Kind>[]): Kind[] {
  return confirmations.filter((confirmation) => confirmation.proven).map(({ test }) => test);
}

function breachReasons({ id, trials, baseBreaches }: TaskScreen): Reason[] {
  return trials.breaches(id, "candidate").map((check) => {
    const reason = breachReason(id, check, baseBreaches);
    const unasked = reason.verdict === "regression" && trials.counts(id, "baseline").trials === 0;
    return unasked ? { ...reason, text: `${reason.text} The base could not be run to see if it does too.` } : reason;
  });
}
