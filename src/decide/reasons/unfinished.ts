import prettyMs from "pretty-ms";
import { percent, plural } from "../../lib/text/format.ts";
import type { AloneCheck } from "../confirm/alone.ts";
import { floorTasks } from "../floors.ts";
import type { GateState } from "../gate-state.ts";
import type { Reason, Stop, TaskDecision } from "../model.ts";
import type { Budget, Policy } from "../policy.ts";
import type { TaskScreen } from "../screen/task.ts";
import { countsOf, rateOf } from "../stats/counts.ts";
import { mean } from "../stats/sums.ts";
import type { TrialLog } from "../trial-log.ts";
import { causeOf, listTasks, passCount } from "./text.ts";

export const MIN_TESTABLE_PASS_RATE = 0.1;
/** The share of the tasks that may pass in neither arm. */
const MOST_NEVER_PASSING = 0.75;

/** Why a run may not be a pass though it proved nothing. They are shown beside a regression too, which may be accepted. */
export function unfinishedReasons(
  state: GateState,
  decided: readonly TaskDecision[],
  { budget }: Policy,
  trials: TrialLog,
  cutShort: Map<string, string>,
): Reason[] {
  const { tasks, pairs, confirmations, alone } = state;
  const proven = [...confirmations.task, ...confirmations.suite, ...confirmations.score, ...confirmations.floor].some(
    (confirmation) => confirmation.proven,
  );
  const erredAlone = new Set(alone.filter(({ failed }) => failed).map(({ task }) => task));
  // Errors that are proven to be the change's are its regression, and leave nothing undecided.
  const blamed = new Set(confirmations.errors.flatMap((each) => (each.proven ? [...each.test.tasks] : [])));
  const lost = tasks.filter(
    (task) => (task.failed || pairs.failed.has(task) || erredAlone.has(task)) && !blamed.has(task),
  );
  const [onBase, erred] = [lost.filter(erredOnBaseOnly), lost.filter((task) => !erredOnBaseOnly(task))];
  const open = stillOpen(state);
  const specific = [
    ...(erred.length > 0 ? [errorsReason(erred, trials)] : []),
    ...baseReason("ended in an error", onBase, onBase[0] && trials.causes(onBase[0].id)[0]),
    ...(open.length > 0 ? [budgetReason(open, budget, trials.stop)] : []),
  ];
  const stopped = tasks.filter(({ id }) => cutShort.has(id));
  specific.push(
    ...baseReason("stopped before its checks", stopped, stopped[0] && cutShort.get(stopped[0].id)),
    ...alone.filter(({ contradicts }) => contradicts).map(contradiction),
  );
  const byScore = new Set(tasks.filter((task) => task.guarded && !task.reliable).map(({ id }) => id));
  // The outcomes of a task that replayed unchanged apply to both arms.
  const shown = decided.map((task, at) => {
    const counts = countsOf(tasks[at]!.seen);
    return task.replayed ? { ...task, baseline: counts, candidate: counts } : task;
  });
  return specific.length > 0 || blamed.size > 0 ? specific : untestedReasons(shown, proven, byScore);
}

/** The base is broken there, which the change may be repairing, so it can be accepted where an outage cannot. */
function erredOnBaseOnly({ id, trials, seen, length }: TaskScreen): boolean {
  return seen.length >= length && trials.counts(id, "baseline").trials === 0;
}

function baseReason(how: string, tasks: readonly TaskScreen[], cause: string | undefined): Reason[] {
  const text = `Nothing could be compared for ${listTasks(tasks)}: every trial of the base ${how}${causeOf(cause)}.`;
  return tasks.length > 0 ? [{ kind: "base", verdict: "inconclusive", text }] : [];
}

function contradiction({ task, baseline, candidate }: AloneCheck): Reason {
  const text = `${listTasks([task])} fails with this change when it runs alone, but not more than the base when the two run side by side. Alone, it passed ${passCount(candidate)} trials, and the base ${passCount(baseline)}. The base and this change may share a port, a file or a service.`;
  return { kind: "contradiction", verdict: "inconclusive", task: task.id, text };
}

export function errorsReason(tasks: readonly { id: string }[], trials: TrialLog): Reason {
  const cause = tasks.slice(0, 1).flatMap(({ id }) => trials.causes(id))[0];
  const text = `Errors that persisted after retries left ${listTasks(tasks)} undecided${causeOf(cause)}.`;
  return { kind: "errors", verdict: "inconclusive", text };
}

export function budgetReason(open: readonly string[], budget: Budget, stop: Stop["stop"] | undefined): Reason {
  const amounts = {
    costUsd: `$${budget.costUsd}`,
    trials: plural(budget.trials ?? 0, "trial"),
    time: prettyMs(budget.time ?? 0, { verbose: true }),
  };
  const ended = stop ? `The budget of ${amounts[stop]} ran out` : "The run ended early";
  return { kind: "budget", verdict: "inconclusive", subject: stop, text: `${ended}. Not decided: ${open.join("; ")}.` };
}

function stillOpen({ tasks, confirmations, screened, pairs, alone }: GateState): string[] {
  const waiting = <Kind extends { waiting: boolean }>(kind: Kind[]): Kind[] => kind.filter((each) => each.waiting);
  const suspects = waiting(confirmations.task)
    .filter(({ proven }) => !proven)
    .map(({ test }) => test.task)
    .concat(alone.filter(({ needed }) => needed.length > 0).map(({ task }) => task));
  const unscreened = tasks.filter((task) => !task.settled);
  const open = [
    ...(suspects.length > 0 ? [`whether ${listTasks(suspects)} regressed`] : []),
    ...(screened ? [] : [`the first trials of ${listTasks(unscreened)}`]),
    ...(waiting(confirmations.suite).length > 0 ? ["whether the pass rate fell broadly"] : []),
    ...waiting(confirmations.score).map(() => "whether scores fell broadly"),
    ...waiting(confirmations.floor).map(({ test }) => `the floor for ${floorTasks(test.floor)}`),
    ...waiting(confirmations.efficiency).map(({ test }) => `the limit on ${test.name}`),
    ...waiting(confirmations.breach).map(
      ({ members }) => `how often the base fails the same critical check in ${listTasks(members)}`,
    ),
    ...waiting(confirmations.errors).map(() => "whether this change causes errors"),
  ];
  const asked = tasks.filter((task) => pairs.waitsFor(task) && task.trials.breaches(task.id, "candidate").length > 0);
  return open.length === 0 && asked.length > 0
    ? [`whether the base fails the same critical check in ${listTasks(asked)}`]
    : open;
}

/** `byScore` holds the tasks that rarely pass, and whose scores were tested instead. */
function untestedReasons(decided: readonly TaskDecision[], proven: boolean, byScore: Set<string>): Reason[] {
  const because = (text: string): Reason[] => [{ kind: "base", verdict: "inconclusive", text }];
  const count = (test: (task: TaskDecision) => boolean): number => decided.filter(test).length;
  const live = decided.filter(({ replayed }) => !replayed);
  const drifted = count(({ status }) => status === "drifted");
  const down = drifted + live.filter(({ guarded, candidate }) => !guarded && candidate.passed === 0).length;
  if (drifted * 2 > live.filter(({ guarded }) => guarded).length && down * 2 > live.length) {
    const tasks = `${down} of ${plural(live.length, live.length < decided.length ? "live task" : "task")}`;
    return because(
      `${tasks} failed on the base too, so this change was not tested. The model or its provider may be down.`,
    );
  }
  if (proven || decided.some(({ status }) => status === "improved")) return [];
  if (byScore.size >= (1 - MOST_NEVER_PASSING) * decided.length) return [];
  const candidate = mean(decided.map((task) => rateOf(task.candidate))) ?? 0;
  const base =
    mean(decided.map((task) => rateOf(task.baseline.trials > 0 ? task.baseline : (task.stored ?? task.baseline)))) ?? 0;
  if (candidate >= MIN_TESTABLE_PASS_RATE) {
    const never = count(
      (task) =>
        !byScore.has(task.id) && task.candidate.passed + task.baseline.passed + (task.stored?.passed ?? 0) === 0,
    );
    const tasks = `${never} of ${plural(decided.length, "task")}`;
    return never > MOST_NEVER_PASSING * decided.length
      ? because(
          `${tasks} never passed, on the base or with this change, so this change was hardly tested. Check that they can pass.`,
        )
      : [];
  }
  if (base < MIN_TESTABLE_PASS_RATE)
    return because("Hardly anything passes on the base or with this change, so the change was not tested.");
  return candidate > 0
    ? []
    : because(
        `No trial passed with this change, but the base passes too rarely (${percent(base)}) to prove a regression.`,
      );
}
