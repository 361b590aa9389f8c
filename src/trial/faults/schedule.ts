import { seededRandom } from "../../decide/stats/random.ts";
import { seedOf } from "../../lib/input/hash.ts";
import type { Fault } from "../../suite/fault-schema.ts";

const FAILURES = ["fail", "hang", "cut"] as const;

/** What goes wrong with one call. */
export interface Injected {
  lagMs: number;
  failure?: { kind: (typeof FAILURES)[number]; fault: Fault };
}

/** Which calls go wrong depends on the seed and the call's number alone, so both trials of a pair get the same faults. */
export class FaultSchedule {
  /** How many calls got a fault. */
  fired = 0;
  readonly #faults: { fault: Fault; calls: number; fired: number }[];

  constructor(
    faults: Fault[],
    readonly seed: number,
  ) {
    this.#faults = faults.map((fault) => ({ fault, calls: 0, fired: 0 }));
  }

  next(applies: (fault: Fault) => boolean): Injected {
    const injected: Injected = { lagMs: 0 };
    for (const [index, each] of this.#faults.entries()) {
      const { fault } = each;
      if (!applies(fault) || each.fired === fault.times) continue;
      const random = seededRandom(seedOf(this.seed, "fault", index, each.calls++));
      const lagMs = random() < fault.lagRate ? (fault.lag ?? 0) : 0;
      // One draw for all three, so that each has its own share of the calls.
      let draw = random();
      const kind = injected.failure ? undefined : FAILURES.find((failure) => (draw -= fault[failure] ?? 0) < 0);
      injected.lagMs += lagMs;
      if (kind) injected.failure = { kind, fault };
      if (kind || lagMs > 0) each.fired++;
    }
    if (injected.failure || injected.lagMs > 0) this.fired++;
    return injected;
  }
}
