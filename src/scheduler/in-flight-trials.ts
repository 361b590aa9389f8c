import { trialIdOf } from "../decide/attempts.ts";
import { type Attempt, OUTCOMES, type Progress, type Stop, type TrialKey, type TrialResult } from "../decide/model.ts";
import { type PlannedTrial, slotsOf } from "../decide/planned-trial.ts";
import type { TrialLog } from "../decide/trial-log.ts";
import { InputError } from "../lib/input/errors.ts";
import { seedOf } from "../lib/input/hash.ts";
import type { BudgetTracker } from "./budget-tracker.ts";
import { ConcurrencyLimiter, backoffMs } from "./concurrency-limiter.ts";
import { DEFAULT_CONCURRENCY, DEFAULT_RETRIES, type RunnerOptions } from "./options.ts";
import type { TrialQueue } from "./trial-queue.ts";

interface Shared {
  trials: TrialLog;
  spending: BudgetTracker;
  queue: TrialQueue;
  /** Aborts the running trials. */
  signal: AbortSignal;
}

/** A trial or a pair, from its first start until it has an outcome or is given up. */
interface InFlight {
  trial: PlannedTrial;
  retry: number;
  /** Halves of the current attempt that have not ended. */
  open: number;
  /** Set once a half has ended in an error. */
  backoffMs?: number;
  timer?: NodeJS.Timeout;
}

/** The trials in flight: their slots, their pairing and their retries. */
export class InFlightTrials<Result extends TrialResult> {
  running = 0;
  /** Trials and pairs that have ended. */
  finished = 0;
  timedOut = false;
  readonly #limiter: ConcurrencyLimiter;
  readonly #inFlight = new Map<string, InFlight>();
  /** Halves whose attempt has begun, so that they get the very next slot. */
  readonly #halves: { entry: InFlight; key: TrialKey }[] = [];
  readonly #retries: InFlight[] = [];
  #took = { attempts: 0, ms: 0 };
  #failure: { error: unknown } | undefined;
  #wake: (() => void) | undefined;

  constructor(
    readonly options: RunnerOptions<Result>,
    readonly shared: Shared,
  ) {
    this.#limiter = new ConcurrencyLimiter(options.concurrency ?? DEFAULT_CONCURRENCY);
  }

  get busy(): boolean {
    return this.#inFlight.size > 0;
  }

  get hasRoom(): boolean {
    return this.running < this.#limiter.limit && !this.#failure && !this.timedOut;
  }

  has(trial: PlannedTrial): boolean {
    return this.#inFlight.has(trialIdOf(trial));
  }

  start(trial: PlannedTrial): void {
    const entry = { trial, retry: 0, open: 0 };
    this.#inFlight.set(trialIdOf(trial), entry);
    this.#attempt(entry);
  }

  /** Gives free slots to the second halves of pairs and to retries. Returns the limit that holds a retry back. */
  resume(): Stop["stop"] | undefined {
    this.#launch();
    for (let entry = this.#retries[0]; entry && this.hasRoom; entry = this.#retries[0]) {
      const limit = this.shared.spending.exceeded([entry.trial]);
      if (limit) return limit;
      this.#retries.shift();
      this.#attempt(entry);
    }
    return undefined;
  }

  changed(): Promise<void> {
    return this.#failure || this.timedOut ? Promise.resolve() : this.#nextEvent();
  }

  async drain(): Promise<void> {
    while (this.running > 0) await this.#nextEvent();
    for (const { timer } of this.#inFlight.values()) clearTimeout(timer);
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
    const { spending, queue } = this.shared;
    const waiting = queue.size + this.#halves.length + this.#retries.length;
    const left = waiting + this.running;
    const turns = left === 0 ? 0 : (waiting + this.running / 2) / Math.min(left, this.#limiter.limit);
    const secondsLeft = this.#took.attempts === 0 ? null : (turns * this.#took.ms) / this.#took.attempts / 1000;
    return { done: spending.done, running: this.running, waiting, costUsd: spending.costUsd, secondsLeft };
  }

  #nextEvent(): Promise<void> {
    return new Promise((resolve) => (this.#wake = resolve));
  }

  #attempt(entry: InFlight): void {
    const { task, phase, planned, index: place } = entry.trial;
    const seed = seedOf(this.options.seed ?? 0, task, phase, place);
    const attempt = this.shared.trials.nextAttempt(entry.trial);
    const slots = slotsOf(entry.trial);
    // Neither arm always goes first, or trouble that comes and goes would favour one.
    if (seed % 2 === 1) slots.reverse();
    entry.open = slots.length;
    entry.backoffMs = undefined;
    this.shared.spending.reserve(entry.trial);
    for (const { arm, index } of slots) {
      this.#halves.push({ entry, key: { task, arm, phase, index, attempt, seed, planned } });
    }
    this.#launch();
  }

  #launch(): void {
    for (let half = this.#halves[0]; half && this.hasRoom; half = this.#halves[0]) {
      this.#halves.shift();
      void this.#run(half.entry, half.key);
    }
  }

  async #run(entry: InFlight, key: TrialKey): Promise<void> {
    const { signal } = this.shared;
    const [generation, began] = [this.#limiter.generation, performance.now()];
    this.running++;
    try {
      const result = await this.options.runTrial({ ...key, signal });
      // The result of an aborted trial says nothing about the agent.
      if (signal.aborted || this.options.signal?.aborted) return;
      const attempt = attemptOf(key, result);
      const tookMs = performance.now() - began;
      const saving = this.options.onTrial?.(attempt);
      if (saving instanceof Promise) await saving;
      if (attempt.throttled) this.#limiter.throttled(generation, this.running);
      this.#log(entry, attempt, tookMs);
    } catch (error) {
      if (!signal.aborted) this.fail(error);
    } finally {
      this.running--;
      this.#wake?.();
    }
  }

  #log(entry: InFlight, attempt: Attempt, tookMs: number): void {
    const { trials, spending, queue } = this.shared;
    trials.add(attempt);
    spending.release(attempt.task);
    spending.charge(attempt);
    queue.learn(attempt);
    if (attempt.outcome === "error") {
      entry.backoffMs = backoffMs(entry.retry, tookMs, attempt.throttled ?? false, attempt.seed);
      if (attempt.final) entry.retry = Infinity;
    } else {
      if (!attempt.throttled) this.#limiter.succeeded();
      this.#took = { attempts: this.#took.attempts + 1, ms: this.#took.ms + tookMs };
    }
    if (--entry.open === 0) this.#end(entry);
  }

  #end(entry: InFlight): void {
    if (entry.backoffMs !== undefined && entry.retry++ < (this.options.retries ?? DEFAULT_RETRIES)) {
      const ready = (): void => {
        this.#retries.push(entry);
        this.#wake?.();
      };
      if (entry.backoffMs === 0) ready();
      else entry.timer = setTimeout(ready, entry.backoffMs);
      return;
    }
    if (entry.backoffMs !== undefined) this.shared.trials.giveUp(entry.trial);
    this.#inFlight.delete(trialIdOf(entry.trial));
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
  const { score } = result;
  if (score != null && !(typeof score === "number" && score >= 0 && score <= 1)) {
    throw new InputError(`runTrial gave the score ${score} for the task "${key.task}". Expected a number from 0 to 1.`);
  }
  // The key comes first for people who read the log, and last so that a result cannot overwrite it.
  return Object.assign({}, key, result, key);
}
