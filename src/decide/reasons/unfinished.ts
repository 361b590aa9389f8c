import prettyMs from "pretty-ms";
import { percent, plural } from "../../lib/text/format.ts";
import { floorTasks } from "../floors.ts";
import type { GateState } from "../gate-state.ts";
import { METRIC_TABLE } from "../metrics.ts";
import type { Reason, Stop, TaskDecision } from "../model.ts";
import type { Budget, Policy } from "../policy.ts";
import { rateOf } from "../stats/counts.ts";
import { mean } from "../stats/sums.ts";
import type { TrialLog } from "../trial-log.ts";
import { causeOf, listTasks } from "./text.ts";

export const MIN_TESTABLE_PASS_RATE = 0.1;

/** Why a run may not be a pass though it proved nothing. They are shown beside a regression too, which may be accepted. */
export function unfinishedReasons(
  state: GateState,
  decided: readonly TaskDecision[],
  { budget }: Policy,
  trials: TrialLog,
): Reason[] {
  const { tasks, pairs, confirmations } = state;
  const proven = [...confirmations.task, ...confirmations.suite, ...confirmations.floor].some(
    (confirmation) => confirmation.proven,
  );
  const erred = tasks.filter((task) => task.failed || pairs.failed.has(task));
  const open = stillOpen(state);
  return [
    ...(erred.length > 0 ? [errorsReason(erred, trials)] : []),
    ...(open.length > 0 ? [budgetReason(open, budget, trials.stop)] : []),
    ...(erred.length === 0 && open.length === 0 ? untestedReasons(decided, proven) : []),
  ];
}

export function errorsReason(tasks: readonly { id: string }[], trials: TrialLog): Reason {
  const cause = tasks.slice(0, 1).flatMap(({ id }) => trials.causes(id))[0];
  const text = `Errors that retries did not mend left ${listTasks(tasks)} undecided${causeOf(cause)}.`;
  return { kind: "errors", verdict: "inconclusive", text };
}

export function budgetReason(open: readonly string[], budget: Budget, stop: Stop["stop"] | undefined): Reason {
  const amounts = {
    costUsd: `$${budget.costUsd}`,
    trials: plural(budget.trials ?? 0, "trial"),
    time: prettyMs(budget.time ?? 0, { verbose: true }),
  };
  const ended = stop ? `The budget of ${amounts[stop]} ran out` : "The run ended early";
  return { kind: "budget", verdict: "inconclusive", subject: stop, text: `${ended}. Still open: ${open.join("; ")}.` };
}

function stillOpen({ tasks, confirmations, screened, pairs }: GateState): string[] {
  const waiting = <Kind extends { waiting: boolean }>(kind: Kind[]): Kind[] => kind.filter((each) => each.waiting);
  const suspects = waiting(confirmations.task)
    .filter(({ proven }) => !proven)
    .map(({ test }) => test.task);
  const unscreened = tasks.filter((task) => !task.settled);
  const open = [
    ...(suspects.length > 0 ? [`whether ${listTasks(suspects)} regressed`] : []),
    ...(screened ? [] : [`the screen of ${listTasks(unscreened)}`]),
    ...(waiting(confirmations.suite).length > 0 ? ["whether the pass rate fell broadly"] : []),
    ...waiting(confirmations.floor).map(({ test }) => `the floor for ${floorTasks(test.floor)}`),
    ...waiting(confirmations.efficiency).map(({ test }) => `the limit on ${METRIC_TABLE[test.metric].name}`),
    ...waiting(confirmations.errors).map(() => "whether this change causes errors"),
  ];
  const asked = tasks.filter((task) => pairs.waitsFor(task) && task.trials.breaches(task.id, "candidate").length > 0);
  return open.length === 0 && asked.length > 0 ? [`whether the base shares the breach in ${listTasks(asked)}`] : open;
}

function untestedReasons(decided: readonly TaskDecision[], proven: boolean): Reason[] {
  const because = (text: string): Reason[] => [{ kind: "base", verdict: "inconclusive", text }];
  const count = (test: (task: TaskDecision) => boolean): number => decided.filter(test).length;
  const drifted = count(({ status }) => status === "drifted");
  const down = drifted + count(({ guarded, candidate }) => !guarded && candidate.passed === 0);
  if (drifted * 2 > count(({ guarded }) => guarded) && down * 2 > decided.length) {
    const tasks = `${down} of ${plural(decided.length, "task")}`;
    return because(
      `${tasks} failed on the base too, so this change was not tested. The model or its provider may be down.`,
    );
  }
  if (proven || decided.some(({ status }) => status === "improved")) return [];
  const candidate = mean(decided.map((task) => rateOf(task.candidate))) ?? 0;
  const base =
    mean(decided.map((task) => rateOf(task.baseline.trials > 0 ? task.baseline : (task.stored ?? task.baseline)))) ?? 0;
  if (candidate >= MIN_TESTABLE_PASS_RATE) return [];
  if (base < MIN_TESTABLE_PASS_RATE)
    return because("Hardly anything passes in either arm, so this change was not tested.");
  return candidate > 0
    ? []
    : because(
        `No trial passed with this change, but the base passes too rarely (${percent(base)}) to prove a regression.`,
      );
}
