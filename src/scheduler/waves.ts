/** For the scheduler to start the trials that take the last wave's place. */
const SETTLE_MS = 500;
/** A trial may be unable to get ready until the others have ended, as where trials share their ports. */
const LONGEST_WAIT_MS = 30_000;

/** Holds agents back until `size` of them are ready. Trials that started in their own time would overlap less. */
export class Waves {
  /** How many agents each wave had. */
  readonly sizes: number[] = [];
  #waiting: (() => void)[] = [];
  #inFlight = 0;
  #released = 0;
  #timer: NodeJS.Timeout | undefined;

  constructor(readonly size: number) {}

  /** Runs one trial, which calls `ready` just before its agent starts. */
  async run<Result>(trial: (ready: () => Promise<void>) => Promise<Result>): Promise<Result> {
    let wasReleased = false;
    const ready = (): Promise<void> =>
      new Promise((resolve) => {
        this.#waiting.push(() => {
          wasReleased = true;
          resolve();
        });
        this.#update();
      });
    this.#inFlight++;
    this.#update();
    try {
      return await trial(ready);
    } finally {
      this.#inFlight--;
      if (wasReleased) this.#released--;
      this.#update();
    }
  }

  #update(): void {
    clearTimeout(this.#timer);
    const waiting = this.#waiting.length;
    if (waiting === 0 || this.#released > 0) return;
    if (waiting >= this.size) this.#release();
    else this.#timer = setTimeout(() => this.#release(), waiting === this.#inFlight ? SETTLE_MS : LONGEST_WAIT_MS);
  }

  #release(): void {
    const wave = this.#waiting.splice(0);
    this.sizes.push(wave.length);
    this.#released += wave.length;
    for (const start of wave) start();
  }
}
