import { sum } from "./sums.ts";

// Each factor is a likelihood ratio or similar statistic that is fixed before its trials are seen, and whose expected value is at most 1 where the
// candidate is no worse. By Ville's inequality their product then ever reaches 1 / alpha with chance at most alpha.

/**
 * The likelihood ratio of the baseline at rate `a` and the candidate at the lower rate `c`, against both at their mean
 * (Turner, Ly and Grünwald, arXiv 2106.02693). It is valid for any true rates, however wrong `a` and `c` are.
 */
export function pairFactor(a: number, c: number, baselinePassed: boolean, candidatePassed: boolean): number {
  const m = (a + c) / 2;
  return (baselinePassed ? a / m : (1 - a) / (1 - m)) * (candidatePassed ? c / m : (1 - c) / (1 - m));
}

/**
 * The likelihood ratio of a pass rate of `rate` against `floor`. Its expected value is linear in the true rate, so
 * over one trial of each of several tasks it is valid wherever the mean of their rates meets the floor.
 */
export function floorFactor(floor: number, rate: number, passed: boolean): number {
  return passed ? rate / floor : (1 - rate) / (1 - floor);
}

/** Evidence that `excess`, from -1 to 1, is above zero on average. `stake`, under 1, sets how fast it moves. */
export function excessFactor(stake: number, excess: number): number {
  return 1 + stake * excess;
}

const MOST_STEPS = 1000;

/** A weighted mean of e-values for several alternatives. It does nearly as well as the best of them. */
export class Mixture {
  readonly #values: number[];

  constructor(readonly alternatives: readonly { size: number; share: number }[]) {
    this.#values = alternatives.map(({ share }) => share);
  }

  get value(): number {
    return sum(this.#values);
  }

  /** The fewest times that these factors must apply for the value to reach `target`. */
  stepsTo(target: number, factorOf: (size: number) => number): number {
    const factors = this.alternatives.map(({ size }) => factorOf(size));
    let steps = 1;
    while (steps < MOST_STEPS && sum(this.#values.map((value, at) => value * factors[at]! ** steps)) < target) steps++;
    return steps;
  }

  multiply(factorOf: (size: number) => number): void {
    this.alternatives.forEach(({ size }, at) => (this.#values[at] = (this.#values[at] ?? 0) * factorOf(size)));
  }
}
