import { isGuarded } from "../guarded.ts";
import type { Attempt, Counts } from "../model.ts";
import type { PlannedTrial } from "../planned-trial.ts";
import type { Planner } from "../planner.ts";
import { countsOf, rateOf } from "../stats/counts.ts";
import { beliefOf, meanOf } from "../stats/odds.ts";
import type { TrialLog } from "../trial-log.ts";
import { type TrialRange, readRange } from "../trial-range.ts";

export interface RecordTask {
  id: string;
  stored?: Counts | undefined;
  storedControl?: Counts | undefined;
  /** Its drop was accepted, so its stored trials are known to be out of date. */
  accepted?: boolean;
  /** What its recordings call for. With 0, replay has shown that nothing changed for it, and it gets no trial. */
  leastTrials?: number | undefined;
}

export interface RecordPlan {
  tasks: readonly RecordTask[];
  arm: string;
  control?: string | undefined;
  /** The run is of an older commit than the baseline, which it can therefore neither surprise nor renew. */
  late?: boolean;
}

/**
 * `upkeep` is planned, `probe` follows a surprise, `renew` refills the window of a task that has changed, and `verify`
 * settles whether a drop is a break.
 */
export const PHASES = { upkeep: "upkeep", probe: "probe", renew: "renew", verify: "verify" } as const;

/** What a window starts with. */
export const FIRST_TRIALS = 5;
/** A task that changed is taken to have fallen to this rate, or risen to one less it. */
const CHANGED_RATE = 0.05;
/** A break needs far more evidence than a change: a false break alerts people, and a false change only costs trials. */
const ODDS = { surprise: 2, dismissed: 0.25, changed: 200, unclear: 20, broken: 5000 };
const TRIALS = { leastToChange: 3, mostToChange: 10, mostToBreak: 20 };

/**
 * One trial per task, and more only while they surprise its stored rate. A task that has changed gets fresh trials for
 * its new window, because those that showed the change were chosen by their outcomes. Ends with the task of each trial not run.
 */
export function recordPlanner({ tasks, arm, control, late = false }: RecordPlan): Planner<string[]> {
  return {
    next(trials) {
      const needed: PlannedTrial[] = [];
      const notRun: string[] = [];
      for (const { id, stored, storedControl, accepted, leastTrials = 1 } of tasks) {
        if (leastTrials === 0 && (control === undefined || storedControl)) continue;
        const known = accepted ? undefined : stored;
        const first = { task: id, phase: PHASES.upkeep, planned: true, from: 0 };
        const read = reader(trials, needed, () => notRun.push(id));
        const planned = read({
          ...first,
          arm,
          count: late ? 1 : leastTrials && Math.max(leastTrials, plannedTrials(known)),
          priority: 1,
        });
        if (planned && known && !late) follow({ task: id, arm }, known, planned, read);
        // The control never decides, so it comes last and is never missed.
        const last = { ...first, count: late ? 1 : plannedTrials(storedControl), priority: 0 };
        if (control !== undefined) needed.push(...readRange(trials, { ...last, arm: control }).needed);
      }
      // Under a budget, every task gets its first trial, then surprises are followed up, then the rest go in rounds.
      for (const trial of needed) {
        if (trial.arm === arm && trial.planned) trial.priority = trial.index === 0 ? 3 : 1 / trial.index;
      }
      return { needed, end: () => notRun };
    },
  };
}

export function hasChanged(stored: Counts, seen: Counts): boolean {
  return seen.trials >= TRIALS.leastToChange && changeOdds(stored, seen) >= ODDS.changed;
}

export function hasBroken(stored: Counts, seen: Counts): boolean {
  return isGuarded(stored) && fell(stored, seen) && changeOdds(stored, seen) >= ODDS.broken;
}

/** A break lasts until the task is guarded again, or its trials look more like the old rate than like a break. */
export function staysBroken(was: Counts, now: Counts | undefined): boolean {
  return !now || (!isGuarded(now) && fell(was, now) && changeOdds(was, now) >= 1);
}

export function fell(stored: Counts, seen: Counts): boolean {
  return rateOf(seen) < meanOf(beliefOf(stored));
}

/** A range's trials once all have an outcome. */
type Read = (range: TrialRange) => Attempt[] | undefined;

function reader(trials: TrialLog, needed: PlannedTrial[], onNotRun: () => void): Read {
  return (range) => {
    const state = readRange(trials, range);
    needed.push(...state.needed);
    for (let index = range.from; index < range.from + range.count; index++) {
      if (typeof trials.get(range.task, range.arm, index) !== "object") onNotRun();
    }
    return state.done.length === range.count ? state.done : undefined;
  };
}

function plannedTrials(stored: Counts | undefined): number {
  return Math.max(1, FIRST_TRIALS - (stored?.trials ?? 0));
}

function follow(place: Pick<TrialRange, "task" | "arm">, stored: Counts, planned: Attempt[], read: Read): void {
  const seen = [...planned];
  const odds = (): number => changeOdds(stored, countsOf(seen));
  const more = (phase: string, count = 1): boolean => {
    const next = read({ ...place, phase, planned: false, from: seen.length, count, priority: 2 });
    seen.push(...(next ?? []));
    return next !== undefined;
  };
  if (odds() < ODDS.surprise) return;
  while (!hasChanged(stored, countsOf(seen))) {
    if (seen.length >= TRIALS.mostToChange || odds() < ODDS.dismissed || !more(PHASES.probe)) return;
  }
  if (!more(PHASES.renew, FIRST_TRIALS) || !isGuarded(stored) || !fell(stored, countsOf(seen))) return;
  while (seen.length < TRIALS.mostToBreak && odds() >= ODDS.unclear && odds() < ODDS.broken) {
    if (!more(PHASES.verify)) return;
  }
}

/** How much likelier these outcomes are from a task that changed than from the stored rate's posterior. */
function changeOdds(stored: Counts, seen: Counts): number {
  const rate = fell(stored, seen) ? CHANGED_RATE : 1 - CHANGED_RATE;
  let { passes, fails } = beliefOf(stored);
  let logOdds = 0;
  for (let trial = 0; trial < seen.trials; trial++) {
    const total = passes + fails;
    logOdds += Math.log(trial < seen.passed ? (rate * total) / passes++ : ((1 - rate) * total) / fails++);
  }
  return Math.exp(logOdds);
}
