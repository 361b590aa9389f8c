/** Sums of dollars carry rounding, and a budget that is met exactly is not exceeded. */
const ROUNDING_USD = 1e-9;

/** The dollars that a run may still spend, shared by all its trials. */
export class Allowance {
  leftUsd = Infinity;
  /** What the run's last request cost, which stands in for a trial's first. */
  lastUsd = 0;
  #reservedUsd = 0;

  /** Sets aside what a request is expected to cost, unless that is more than is left. */
  reserve(expectedUsd: number): boolean {
    const free = this.leftUsd - this.#reservedUsd;
    if (free <= ROUNDING_USD || expectedUsd > free + ROUNDING_USD) return false;
    this.#reservedUsd += expectedUsd;
    return true;
  }

  settle(reservedUsd: number, spentUsd: number): void {
    this.#reservedUsd -= reservedUsd;
    this.leftUsd -= spentUsd;
  }
}
