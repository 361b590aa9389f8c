import { firstLine } from "../../lib/text/cut.ts";
import { percent, plural } from "../../lib/text/format.ts";
import type { ScoreTest } from "../confirm/scores.ts";
import type { Confirmation, SequentialTest } from "../confirm/sequential-test.ts";
import { floorName, floorTasks } from "../floors.ts";
import type { GateState } from "../gate-state.ts";
import type { Reason, TaskDecision } from "../model.ts";
import { rateOf } from "../stats/counts.ts";
import { breachReasons } from "./breaches.ts";
import { capitalised, causeOf, exactPercent, listTasks, passCount } from "./text.ts";

const MOST_CHECKS = 5;
const LONGEST_NAME = 80;

/** What the pairs proved, and the breaches, which need no proof. */
export function provenReasons(state: GateState, decided: readonly TaskDecision[]): Reason[] {
  const { confirmations } = state;
  const verdict = "regression";
  return [
    ...breachReasons(state),
    ...decided
      .filter(({ status }) => status === "regressed")
      .map(({ id, baseline, candidate }): Reason => {
        const { score, task } = confirmations.task.find(({ test }) => test.task.id === id)!.test;
        const passes = `passed ${passCount(candidate)} trials with this change, and ${passCount(baseline)} on the base`;
        const isByScore = score && (!task.reliable || rateOf(candidate) > rateOf(baseline) / 2);
        const text = `\`${id}\` ${isByScore ? `scored ${scoreChange(score)}` : passes}.${lostText(score?.lostChecks ?? [])}`;
        return { kind: "task", verdict, task: id, text, ...(score && { ofScore: true }) };
      }),
    // Where the pass rate fell broadly, so did the scores.
    ...proven(proven(confirmations.suite).length > 0 ? [] : confirmations.score).map((test): Reason => {
      const text = `Across ${plural(test.tasks.size, "task")}, trials scored ${scoreChange(test)}.`;
      return { kind: "suite", verdict, subject: "score", text };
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
    ...proven(confirmations.efficiency).map(({ subject, name, rise, limit }): Reason => {
      const text = `${capitalised(name)} ${rise}, past the limit of +${exactPercent(limit)}.`;
      return { kind: "efficiency", verdict, subject, text };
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

function scoreChange(test: ScoreTest): string {
  const [from, to] = [percent(test.mean("baseline")), percent(test.mean("candidate"))];
  return `${to} with this change and ${from} on the base, in ${test.pairs.length} pairs of trials`;
}

function lostText(checks: readonly string[]): string {
  const names = checks.slice(0, MOST_CHECKS).map((name) => `\`${firstLine(name, LONGEST_NAME).replaceAll("`", "'")}\``);
  const more = checks.length > MOST_CHECKS ? ` and ${checks.length - MOST_CHECKS} more` : "";
  return checks.length > 0 ? ` Checks lost: ${names.join(", ")}${more}.` : "";
}

function proven<Kind extends SequentialTest>(confirmations: readonly Confirmation<Kind>[]): Kind[] {
  return confirmations.filter((confirmation) => confirmation.proven).map(({ test }) => test);
}
