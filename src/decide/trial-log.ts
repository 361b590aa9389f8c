import { sortedSet, once } from "../lib/collections.ts";
import type { Attempt, Counts, LogEntry, Stop } from "./model.ts";
import { type PlannedTrial, slotsOf } from "./planned-trial.ts";
import { countsOf } from "./stats/counts.ts";
import { breachesOf } from "./summary.ts";

interface Trial {
  attempts: Attempt[];
  givenUp: boolean;
}

/** The log, looked up by place in the plan, so that no planner can read it in order of finishing. */
export class TrialLog {
  /** The budget that ended this run. A stop in an earlier log does not count: the budget may have been raised. */
  stop: Stop["stop"] | undefined;
  readonly entries: Attempt[] = [];
  readonly #tasks = new Map<string, Map<string, Trial[]>>();
  readonly #breaching = new Map<string, Attempt[]>();

  constructor(log: readonly LogEntry[] = []) {
    for (const entry of log) if ("outcome" in entry) this.add(entry);
  }

  add(attempt: Attempt): void {
    this.entries.push(attempt);
    const { attempts } = this.#make(attempt.task, attempt.arm, attempt.index);
    if (attempts.push(attempt) > 1) attempts.sort((a, b) => a.attempt - b.attempt);
    if (attempt.breach || attempt.breached?.length) {
      once(this.#breaching, attempt.task, () => []).push(attempt);
    }
  }

  /** Its retries are used up. A log does not record this, which is why a resumed run tries its errors again. */
  giveUp(trial: PlannedTrial): void {
    for (const { arm, index } of slotsOf(trial)) this.#make(trial.task, arm, index).givenUp = true;
  }

  /** A trial's outcome; `error` once it is given up, and undefined while it is still to be run. */
  get(task: string, arm: string, index: number): Attempt | "error" | undefined {
    const trial = this.#find(task, arm, index);
    if (trial?.givenUp) return "error";
    const last = trial?.attempts.at(-1);
    return last?.outcome === "error" ? undefined : last;
  }

  /** Errors included, oldest first. */
  attempts(task: string, arm: string, index: number): readonly Attempt[] {
    return this.#find(task, arm, index)?.attempts ?? [];
  }

  /** Errors are neither passes nor fails. Where a split pair was run again, the later attempt counts. */
  counts(task: string, arm: string): Counts {
    const trials = this.#tasks.get(task)?.get(arm) ?? [];
    return countsOf(trials.flatMap(({ attempts }) => attempts.findLast(({ outcome }) => outcome !== "error") ?? []));
  }

  /** The critical checks that any attempt at a task breached, by name. */
  breaches(task: string, arm: string): string[] {
    const attempts = this.#breaching.get(task)?.filter((attempt) => attempt.arm === arm);
    return attempts ? sortedSet(attempts.flatMap(breachesOf)) : [];
  }

  /** What the errors said, for a task's trials that were given up. */
  causes(task: string): string[] {
    const trials = [...(this.#tasks.get(task)?.values() ?? [])].flat().filter(({ givenUp }) => givenUp);
    const last = trials.flatMap(({ attempts }) => attempts.slice(-1));
    return last.flatMap(({ outcome, cause }) => (outcome === "error" && cause ? [cause] : [])).sort();
  }

  /** The number for the next attempt, which both halves of a pair take. */
  nextAttempt(trial: PlannedTrial): number {
    const last = slotsOf(trial).map(({ arm, index }) => this.attempts(trial.task, arm, index).at(-1)?.attempt ?? -1);
    return Math.max(...last) + 1;
  }

  #find(task: string, arm: string, index: number): Trial | undefined {
    return this.#tasks.get(task)?.get(arm)?.[index];
  }

  #make(task: string, arm: string, index: number): Trial {
    const arms = once(this.#tasks, task, () => new Map());
    const trials = once(arms, arm, () => []);
    return (trials[index] ??= { attempts: [], givenUp: false });
  }
}
