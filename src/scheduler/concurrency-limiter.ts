const LONGEST_FIRST_WAIT_MS = 2000;
const LONGEST_WAIT_MS = 60_000;

/** How many trials may run at once: halved on a rate limit, and raised again one at a time. */
export class ConcurrencyLimiter {
  limit: number;
  /** Rises with each cut, so that a burst of refusals to trials that started together cuts only once. */
  generation = 0;
  #successes = 0;

  constructor(readonly most: number) {
    this.limit = most;
  }

  throttled(startedIn: number, running: number): void {
    this.#successes = 0;
    if (startedIn !== this.generation) return;
    this.generation++;
    this.limit = Math.ceil(Math.min(this.limit, running) / 2);
  }

  succeeded(): void {
    if (this.limit >= this.most || ++this.#successes < this.limit) return;
    this.#successes = 0;
    this.limit++;
  }
}

/**
 * The wait before a retry doubles each time. It starts from how long the failed attempt took, so an agent that is
 * simulated in memory does not wait at all. `seed` spreads the retries of trials that failed together.
 */
export function backoffMs(retry: number, tookMs: number, throttled: boolean, seed: number): number {
  const first = Math.min(LONGEST_FIRST_WAIT_MS, 10 * Math.floor(tookMs)) * (throttled ? 4 : 1);
  return Math.min(LONGEST_WAIT_MS, first * 2 ** retry) * (0.75 + (seed % 256) / 1024);
}
