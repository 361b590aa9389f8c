import { trialIdOf } from "../decide/attempts.ts";
import { type Attempt, OUTCOMES, type Progress, type Stop, type TrialKey, type TrialResult } from "../decide/model.ts";
import { type PlannedTrial, slotsOf } from "../decide/planner.ts";
import type { TrialLog } from "../decide/trial-log.ts";
import { InputError } from "../lib/input/errors.ts";
import { seedOf } from "../lib/input/hash.ts";
import type { BudgetTracker } from "./budget-tracker.ts";
import { ConcurrencyLimiter, backoffMs } from "./concurrency-limiter.ts";
import { DEFAULT_CONCURRENCY, DEFAULT_RETRIES, type RunnerOptions } from "./options.ts";
import type { TrialQueue } from "./trial-queue.ts";

interface Shared {
  trials: TrialLog;
  purse: BudgetTracker;
  queue: TrialQueue;
  /** Cuts the trials that are running. */
  signal: AbortSignal;
}

/** A trial or a pair, from its first start until it has an outcome or is given up. */
interface Flight {
  want: PlannedTrial;
  retry: number;
  /** Halves of the current attempt that have not ended. */
  open: number;
  /** Set once a half has erred. */
  backoffMs?: number;
  timer?: NodeJS.Timeout;
}

/** The trials in flight: their slots, their pairing and their retries. */
export class InFlightTrials<Result extends TrialResult> {
  running = 0;
  /** InFlightTrials that have ended. */
  finished = 0;
  timedOut = false;
  readonly #pace: ConcurrencyLimiter;
  readonly #flights = new Map<string, Flight>();
  /** Halves whose attempt has begun, so that they get the very next slot. */
  readonly #halves: { flight: Flight; key: TrialKey }[] = [];
  readonly #retries: Flight[] = [];
  #took = { attempts: 0, ms: 0 };
  #failure: { error: unknown } | undefined;
  #wake: (() => void) | undefined;

  constructor(
    readonly options: RunnerOptions<Result>,
    readonly shared: Shared,
  ) {
    this.#pace = new ConcurrencyLimiter(options.concurrency ?? DEFAULT_CONCURRENCY);
  }

  get busy(): boolean {
    return this.#flights.size > 0;
  }

  get hasRoom(): boolean {
    return this.running < this.#pace.limit && !this.#failure && !this.timedOut;
  }

  has(want: PlannedTrial): boolean {
    return this.busy && this.#flights.has(trialIdOf(want));
  }

  start(want: PlannedTrial): void {
    const flight = { want, retry: 0, open: 0 };
    this.#flights.set(trialIdOf(want), flight);
    this.#attempt(flight);
  }

  /** Gives free slots to the second halves of pairs and to retries. Returns the limit that holds a retry back. */
  resume(): Stop["stop"] | undefined {
    this.#launch();
    for (let flight = this.#retries[0]; flight && this.hasRoom; flight = this.#retries[0]) {
      const limit = this.shared.purse.exceeded([flight.want]);
      if (limit) return limit;
      this.#retries.shift();
      this.#attempt(flight);
    }
    return undefined;
  }

  changed(): Promise<void> {
    return this.#failure || this.timedOut ? Promise.resolve() : this.#nextEvent();
  }

  async landed(): Promise<void> {
    while (this.running > 0) await this.#nextEvent();
    for (const { timer } of this.#flights.values()) clearTimeout(timer);
  }

  fail(error: unknown): void {
    this.#failure ??= { error };
    this.#wake?.();
  }

  timeOut(): void {
    this.timedOut = true;
    this.#wake?.();
  }

  throwIfFailed(): void {
    if (this.#failure) throw this.#failure.error;
  }

  progress(): Progress {
    const { purse, queue } = this.shared;
    const waiting = queue.size + this.#halves.length + this.#retries.length;
    const left = waiting + this.running;
    const turns = left === 0 ? 0 : (waiting + this.running / 2) / Math.min(left, this.#pace.limit);
    const secondsLeft = this.#took.attempts === 0 ? null : (turns * this.#took.ms) / this.#took.attempts / 1000;
    return { done: purse.done, running: this.running, waiting, costUsd: purse.costUsd, secondsLeft };
  }

  #nextEvent(): Promise<void> {
    return new Promise((resolve) => (this.#wake = resolve));
  }

  #attempt(flight: Flight): void {
    const { task, phase, planned, index: place } = flight.want;
    const seed = seedOf(this.options.seed ?? 0, task, phase, place);
    const attempt = this.shared.trials.nextAttempt(flight.want);
    const slots = slotsOf(flight.want);
    // Neither arm always goes first, or trouble that comes and goes would favour one.
    if (seed % 2 === 1) slots.reverse();
    flight.open = slots.length;
    flight.backoffMs = undefined;
    this.shared.purse.hold(flight.want);
    for (const { arm, index } of slots) {
      this.#halves.push({ flight, key: { task, arm, phase, index, attempt, seed, planned } });
    }
    this.#launch();
  }

  #launch(): void {
    for (let half = this.#halves[0]; half && this.hasRoom; half = this.#halves[0]) {
      this.#halves.shift();
      void this.#run(half.flight, half.key);
    }
  }

  async #run(flight: Flight, key: TrialKey): Promise<void> {
    const { signal } = this.shared;
    const [era, began] = [this.#pace.era, performance.now()];
    this.running++;
    try {
      const result = await this.options.runTrial({ ...key, signal });
      // What a trial says once it has been cut is not the agent's doing.
      if (signal.aborted || this.options.signal?.aborted) return;
      const attempt = attemptOf(key, result);
      const tookMs = performance.now() - began;
      const saving = this.options.onTrial?.(attempt);
      if (saving instanceof Promise) await saving;
      if (attempt.throttled) this.#pace.throttled(era, this.running);
      this.#log(flight, attempt, tookMs);
    } catch (error) {
      if (!signal.aborted) this.fail(error);
    } finally {
      this.running--;
      this.#wake?.();
    }
  }

  #log(flight: Flight, attempt: Attempt, tookMs: number): void {
    const { trials, purse, queue } = this.shared;
    trials.add(attempt);
    purse.release(attempt.task);
    purse.charge(attempt);
    queue.learn(attempt);
    if (attempt.outcome === "error") {
      flight.backoffMs = backoffMs(flight.retry, tookMs, attempt.throttled ?? false, attempt.seed);
    } else {
      if (!attempt.throttled) this.#pace.succeeded();
      this.#took = { attempts: this.#took.attempts + 1, ms: this.#took.ms + tookMs };
    }
    if (--flight.open === 0) this.#end(flight);
  }

  #end(flight: Flight): void {
    if (flight.backoffMs !== undefined && flight.retry++ < (this.options.retries ?? DEFAULT_RETRIES)) {
      const ready = (): void => {
        this.#retries.push(flight);
        this.#wake?.();
      };
      if (flight.backoffMs === 0) ready();
      else flight.timer = setTimeout(ready, flight.backoffMs);
      return;
    }
    if (flight.backoffMs !== undefined) this.shared.trials.giveUp(flight.want);
    this.#flights.delete(trialIdOf(flight.want));
    this.finished++;
  }
}

function attemptOf<Result extends TrialResult>(key: TrialKey, result: Result): Attempt<Result> {
  if (!OUTCOMES.includes(result?.outcome)) {
    throw new InputError(
      `runTrial gave ${JSON.stringify(result)} for the task "${key.task}". ` +
        'Expected an object whose outcome is "pass", "fail" or "error".',
    );
  }
  // The key comes first for people who read the log, and last so that a result cannot overwrite it.
  const attempt = Object.assign({}, key, result, key);
  // V8 keeps that object as a 1.6 KB table and its copy at a fifth of it. The heap's size slows every spawn.
  return Object.fromEntries(Object.entries(attempt)) as typeof attempt;
}
