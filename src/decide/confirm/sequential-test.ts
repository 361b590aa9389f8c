import type { TaskScreen } from "../screen/task.ts";
import type { TrialPair, PairReader } from "./pairs.ts";

/** A sequential test of the null hypothesis "the candidate is no worse", on fresh pairs. */
export interface SequentialTest {
  /** An e-value: it starts at 1, and is not expected to grow unless the candidate is worse. */
  readonly evidence: number;
  /** `pair` is missing where it still ended in an error after its retries. */
  add(pair: TrialPair | undefined, task: TaskScreen, place: number): void;
  /** How many pairs to run next, after `read` of them. Zero stops the test. */
  more(read: number, target: number): number;
}

/** Feeds a test with pairs in planned order: one for each member in turn. A task that is listed twice gets two. */
export class Confirmation<Kind extends SequentialTest = SequentialTest> {
  /** It has asked for pairs that have not all ended. */
  waiting = false;
  /** Its evidence is enough to block. */
  proven = false;
  #read = 0;
  /** How many pairs of each member it has read. */
  #places = new Map<TaskScreen, number>();

  constructor(
    readonly test: Kind,
    readonly members: readonly TaskScreen[],
    readonly priority: number,
  ) {}

  /** Reads on until the evidence reaches `target`, the test gives up, or pairs are missing. */
  advance(pairs: PairReader, target: number): void {
    while (!this.waiting && this.test.evidence < target) {
      const size = this.test.more(this.#read, target);
      if (size <= 0 || this.members.length === 0) return;
      const batch: { pair: TrialPair | "error"; task: TaskScreen; place: number }[] = [];
      const asked = new Map(this.#places);
      for (let turn = this.#read; turn < this.#read + size; turn++) {
        const task = this.members[turn % this.members.length]!;
        const place = asked.get(task) ?? 0;
        asked.set(task, place + 1);
        const pair = pairs.read(task, place, this.priority);
        if (pair) batch.push({ pair, task, place });
      }
      // Part of a batch is not evidence: failures and passes take different times to end.
      this.waiting = batch.length < size;
      if (this.waiting) return;
      for (const { pair, task, place } of batch) this.test.add(pair === "error" ? undefined : pair, task, place);
      this.#read += size;
      this.#places = asked;
    }
  }
}
