import type { TaskScreen } from "../screen/task.ts";
import { Mixture, pairFactor } from "../stats/evalues.ts";
import { type TrialPair, attemptsAt } from "./pairs.ts";
import type { SequentialTest } from "./sequential-test.ts";

/** The alternative is that so many of the base's attempts end without an error, and one of these shares of the candidate's. */
const BASE_RATE = 0.95;
const CANDIDATE_RATES = [
  { size: 0.65, share: 0.4 },
  { size: 0.35, share: 0.3 },
  { size: 0.05, share: 0.3 },
];
const FIRST_BATCH = 3;
const LARGEST_BATCH = 12;
const MOST_PAIRS = 60;
const FUTILE_BELOW = 0.12;
/** Errors that retries fixed are looked into from this many, if they are also this many for each trial. */
const FEWEST_ERRORS = 2;
const LEAST_SHARE = 0.2;

/**
 * The groups of tasks to run pairs on, if the candidate erred enough in the screen to ask whether the change is the
 * cause. Those with no outcome at all are tested apart, so that stray errors elsewhere cannot dilute them.
 */
export function tasksWithErrors(tasks: readonly TaskScreen[]): TaskScreen[][] {
  const withErrors: TaskScreen[] = [];
  let [errors, trials, givenUp] = [0, 0, false];
  for (const task of tasks) {
    const before = errors;
    for (let index = 0; index < task.length; index++) {
      for (const { outcome, phase } of task.trials.attempts(task.id, "candidate", index)) {
        if (outcome === "error" && phase === "screen") errors++;
      }
    }
    trials += task.length;
    givenUp ||= task.seen.length < task.length;
    if (errors > before) withErrors.push(task);
  }
  if (!givenUp && errors < Math.max(FEWEST_ERRORS, LEAST_SHARE * trials)) return [];
  // A task whose warm-up erred too says nothing of the change.
  const always = withErrors.filter(({ seen, base }) => seen.length === 0 && base);
  const groups = [always, withErrors.filter(({ seen }) => seen.length > 0)];
  return groups.filter((group) => group.length > 0);
}

/** That the change causes errors. An outage hits both halves of a pair, and so counts against it. */
export class ErrorsTest implements SequentialTest {
  readonly errors = { baseline: 0, candidate: 0 };
  attempts = 0;
  /** Those in which the candidate erred and the base did not. */
  readonly tasks = new Set<TaskScreen>();
  /** What the candidate's latest error said. */
  cause: string | undefined;
  readonly #worse = new Mixture(CANDIDATE_RATES);

  get evidence(): number {
    return this.#worse.value;
  }

  add(_pair: TrialPair | undefined, task: TaskScreen, place: number): void {
    for (const { baseline, candidate } of attemptsAt(task, place)) {
      const [baseErred, candidateErred] = [baseline.outcome === "error", candidate.outcome === "error"];
      this.#worse.multiply((rate) => pairFactor(BASE_RATE, rate, !baseErred, !candidateErred));
      this.attempts++;
      this.errors.baseline += Number(baseErred);
      this.errors.candidate += Number(candidateErred);
      if (candidateErred && !baseErred) this.tasks.add(task);
      if (candidateErred) this.cause = candidate.cause ?? this.cause;
    }
  }

  more(read: number): number {
    if (read >= MOST_PAIRS || this.evidence < FUTILE_BELOW) return 0;
    return Math.min(LARGEST_BATCH, Math.max(FIRST_BATCH, read));
  }
}
