import { once } from "../../lib/collections.ts";
import type { Attempt } from "../model.ts";
import type { PlannedTrial } from "../planned-trial.ts";
import type { TaskScreen } from "../screen/task.ts";

export interface TrialPair {
  baseline: Attempt;
  candidate: Attempt;
}

/** Each task's pairs, numbered from 0. Tests that read the same pair share it, so it is run once. */
export class PairReader {
  /** Tasks with a pair that is needed and has not ended. */
  readonly #neededPairs = new Map<TaskScreen, Map<number, PlannedTrial>>();
  readonly #counts = new Map<TaskScreen, number>();
  /** Tasks with a pair that still ended in an error after its retries. */
  readonly failed = new Set<TaskScreen>();

  /** A pair that is missing, or that an error or a restart has split, is asked for whole. */
  read(task: TaskScreen, place: number, priority: number): TrialPair | "error" | undefined {
    const { trials, id, pairsFrom, warmUp } = task;
    this.#counts.set(task, Math.max(this.countOf(task), place + 1));
    if (pairsFrom !== undefined) {
      const baseline = trials.get(id, "baseline", warmUp + place);
      const candidate = trials.get(id, "candidate", pairsFrom + place);
      if (baseline === "error" || candidate === "error") {
        this.failed.add(task);
        return "error";
      }
      if (baseline && candidate && ranTogether(baseline, candidate)) return { baseline, candidate };
    }
    const neededPairs = once(this.#neededPairs, task, () => new Map());
    if (pairsFrom !== undefined && priority > (neededPairs.get(place)?.priority ?? -Infinity)) {
      const [index, beside] = [pairsFrom + place, { arm: "baseline", index: warmUp + place }];
      neededPairs.set(place, { task: id, arm: "candidate", index, beside, phase: "confirm", planned: false, priority });
    }
    return undefined;
  }

  /** How many of a task's pairs have been asked for. */
  countOf(task: TaskScreen): number {
    return this.#counts.get(task) ?? 0;
  }

  waitsFor(task: TaskScreen): boolean {
    return this.#neededPairs.has(task);
  }

  neededTrials(): PlannedTrial[] {
    return [...this.#neededPairs.values()].flatMap((places) => [...places.values()]);
  }
}

/** Every attempt at a pair in which both halves ended, errors included. */
export function attemptsAt({ trials, id, pairsFrom = 0, warmUp }: TaskScreen, place: number): TrialPair[] {
  return trials.attempts(id, "baseline", warmUp + place).flatMap((baseline) => {
    const candidate = trials.attempts(id, "candidate", pairsFrom + place).find((half) => ranTogether(baseline, half));
    return candidate ? [{ baseline, candidate }] : [];
  });
}

function ranTogether(baseline: Attempt, candidate: Attempt): boolean {
  return candidate.phase === "confirm" && baseline.attempt === candidate.attempt && baseline.seed === candidate.seed;
}
