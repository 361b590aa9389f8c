import { setMaxListeners } from "node:events";
import { setImmediate } from "node:timers/promises";
import type { GateTask, Stop, TrialResult } from "../decide/model.ts";
import type { PlannedTrial } from "../decide/planned-trial.ts";
import type { Planner, PlanStep } from "../decide/planner.ts";
import { type Budget, hasBudget } from "../decide/policy.ts";
import { TrialLog } from "../decide/trial-log.ts";
import { BudgetTracker } from "./budget-tracker.ts";
import { InFlightTrials } from "./in-flight-trials.ts";
import type { RunnerOptions } from "./options.ts";
import { TrialQueue } from "./trial-queue.ts";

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
  const spending = new BudgetTracker(budget, tasks);
  const queue = new TrialQueue(tasks, hasBudget(budget));
  for (const attempt of trials.entries) {
    spending.charge(attempt);
    queue.learn(attempt);
  }

  const abort = new AbortController();
  setMaxListeners(0, abort.signal);
  const inFlight = new InFlightTrials(options, { trials, spending, queue, signal: abort.signal });
  const interrupt = (): void => inFlight.fail(signal?.reason);
  signal?.addEventListener("abort", interrupt);
  const timer = budget.time === undefined ? undefined : setTimeout(() => inFlight.timeOut(), budget.time);

  try {
    trials.stop = await schedule(planner, inFlight, options);
  } catch (error) {
    abort.abort(error);
    throw error;
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener("abort", interrupt);
    if (inFlight.busy) abort.abort();
    await inFlight.drain();
  }
  const step = planner.next(trials);
  if (step.needed.length === 0) trials.stop = undefined;
  if (trials.stop) await options.onStop?.({ stop: trials.stop });
  return step.end();
}

async function schedule<End, Result extends TrialResult>(
  planner: Planner<End>,
  inFlight: InFlightTrials<Result>,
  { onProgress }: RunnerOptions<Result>,
): Promise<Stop["stop"] | undefined> {
  const { trials, spending, queue } = inFlight.shared;
  let plannedAt = -Infinity;
  let tight = false;
  let top = 0;
  const replan = ({ needed }: PlanStep<End>): void => {
    queue.replace(needed.filter((each) => !inFlight.has(each)));
    tight = spending.exceeded(queue.trials, HEADROOM) !== undefined;
    top = needed.reduce((most, each) => Math.max(most, urgency(each)), 0);
    plannedAt = inFlight.finished;
  };
  // Under a tight budget, what is running may call for more trials that matter more than this one.
  const outranked = (trial: PlannedTrial | undefined): boolean => tight && urgency(trial) < top;
  const mustWait = (trial: PlannedTrial): boolean => outranked(trial) || (inFlight.busy && spending.awaitsFirstCost);

  for (;;) {
    inFlight.throwIfFailed();
    if (inFlight.timedOut) return "time";
    const newlyFinished = inFlight.finished - plannedAt;
    const stale = newlyFinished >= (trials.entries.length + queue.size) * REPLAN_SHARE;
    if (newlyFinished > 0 && (stale || queue.size === 0 || outranked(queue.peek()))) {
      if (trials.entries.length > LARGE_LOG) await setImmediate();
      replan(planner.next(trials));
    }

    let limit = inFlight.resume();
    for (let trial = queue.peek(); trial && !limit && inFlight.hasRoom && !mustWait(trial); trial = queue.peek()) {
      spending.refuseUnknownCosts();
      limit = spending.exceeded([trial]);
      if (limit) break;
      queue.take();
      inFlight.start(trial);
    }
    onProgress?.(inFlight.progress());

    if (limit && inFlight.running === 0) return limit;
    // What has ended since the last plan may call for trials that a free slot could take.
    if (inFlight.finished > plannedAt && inFlight.hasRoom && queue.size === 0) continue;
    if (inFlight.busy || !inFlight.hasRoom) await inFlight.changed();
    else if (inFlight.finished === plannedAt) return undefined;
    else plannedAt = -Infinity;
  }
}

function urgency(trial: PlannedTrial | undefined): number {
  return Math.max(0, trial?.priority ?? 0);
}
