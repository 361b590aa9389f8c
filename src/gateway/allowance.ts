/** Tolerance for floating-point error, so that a budget can be met exactly. */
const ROUNDING_USD = 1e-9;

/** The dollars that a run may still spend, shared by all its trials. */
export class Allowance {
  leftUsd = Infinity;
  /** The cost of the run's last request: the estimate for a trial's first request. */
  lastUsd = 0;
  #reservedUsd = 0;

  /** Reserves a request's expected cost. Returns false if the budget cannot cover it. */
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
