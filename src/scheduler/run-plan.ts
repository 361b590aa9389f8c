import { setMaxListeners } from "node:events";
import { setImmediate } from "node:timers/promises";
import type { GateTask, Stop, TrialResult } from "../decide/model.ts";
import type { Planner, PlanStep, PlannedTrial } from "../decide/planner.ts";
import { type Budget, hasBudget } from "../decide/policy.ts";
import { TrialLog } from "../decide/trial-log.ts";
import { BudgetTracker } from "./budget-tracker.ts";
import { InFlightTrials } from "./in-flight-trials.ts";
import type { RunnerOptions } from "./options.ts";
import { TrialQueue } from "./trial-queue.ts";

export type { RunnerOptions };

export interface RunPlanOptions<Result extends TrialResult> extends RunnerOptions<Result> {
  budget?: Budget;
  /** Their stored figures say what a trial will take and cost. */
  tasks?: readonly GateTask[];
}

/** Planning reads the whole log, so while trials wait it is redone only after this share of the log has been added. */
const REPLAN_SHARE = 1 / 16;
/** Past this size, trials that end together are planned for together. */
const LARGE_LOG = 1000;
/** A budget is tight when it could not pay this many times for the trials that are known to be needed. */
const HEADROOM = 3;

/** Starts the trials that a planner asks for, until it asks for none or the budget ends. */
export async function runPlan<End, Result extends TrialResult>(
  planner: Planner<End>,
  options: RunPlanOptions<Result>,
): Promise<End> {
  const { budget = {}, tasks = [], signal } = options;
  signal?.throwIfAborted();
  const trials = new TrialLog(options.log);
  const purse = new BudgetTracker(budget, tasks);
  const queue = new TrialQueue(tasks, hasBudget(budget));
  for (const attempt of trials.entries) {
    purse.charge(attempt);
    queue.learn(attempt);
  }

  const cut = new AbortController();
  setMaxListeners(0, cut.signal);
  const flights = new InFlightTrials(options, { trials, purse, queue, signal: cut.signal });
  const interrupt = (): void => flights.fail(signal?.reason);
  signal?.addEventListener("abort", interrupt);
  const timer = budget.time === undefined ? undefined : setTimeout(() => flights.timeOut(), budget.time);

  try {
    trials.stop = await fly(planner, flights, options);
  } catch (error) {
    cut.abort(error);
    throw error;
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener("abort", interrupt);
    if (flights.busy) cut.abort();
    await flights.landed();
  }
  const step = planner.next(trials);
  if (step.want.length === 0) trials.stop = undefined;
  if (trials.stop) await options.onStop?.({ stop: trials.stop });
  return step.end();
}

async function fly<End, Result extends TrialResult>(
  planner: Planner<End>,
  flights: InFlightTrials<Result>,
  { onProgress }: RunnerOptions<Result>,
): Promise<Stop["stop"] | undefined> {
  const { trials, purse, queue } = flights.shared;
  let plannedAt = -Infinity;
  let tight = false;
  let top = 0;
  const replan = ({ want }: PlanStep<End>): void => {
    queue.replace(want.filter((each) => !flights.has(each)));
    tight = purse.exceeded(queue.wants, HEADROOM) !== undefined;
    top = want.reduce((most, each) => Math.max(most, urgency(each)), 0);
    plannedAt = flights.finished;
  };
  // Under a tight budget, what is running may call for more trials that matter more than this one.
  const outranked = (want: PlannedTrial | undefined): boolean => tight && urgency(want) < top;
  const mustWait = (want: PlannedTrial): boolean => outranked(want) || (flights.busy && purse.blind);

  for (;;) {
    flights.throwIfFailed();
    if (flights.timedOut) return "time";
    const news = flights.finished - plannedAt;
    const stale = news >= (trials.entries.length + queue.size) * REPLAN_SHARE;
    if (news > 0 && (stale || queue.size === 0 || outranked(queue.peek()))) {
      if (trials.entries.length > LARGE_LOG) await setImmediate();
      replan(planner.next(trials));
    }

    let limit = flights.resume();
    for (let want = queue.peek(); want && !limit && flights.hasRoom && !mustWait(want); want = queue.peek()) {
      purse.refuseUnknownCosts();
      limit = purse.exceeded([want]);
      if (limit) break;
      queue.take();
      flights.start(want);
    }
    onProgress?.(flights.progress());

    if (limit && flights.running === 0) return limit;
    // What has ended since the last plan may call for trials that a free slot could take.
    if (flights.finished > plannedAt && flights.hasRoom && queue.size === 0) continue;
    if (flights.busy || !flights.hasRoom) await flights.changed();
    else if (flights.finished === plannedAt) return undefined;
    else plannedAt = -Infinity;
  }
}

function urgency(want: PlannedTrial | undefined): number {
  return Math.max(0, want?.priority ?? 0);
}
