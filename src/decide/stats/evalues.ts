import { sum } from "./sums.ts";

// Each factor is a bet that is fixed before its trials are seen, and whose expected value is at most 1 where the
// candidate is no worse. By Ville's inequality their product then ever reaches 1 / alpha with chance at most alpha.

/**
 * The bet that the baseline passes at rate `a` and the candidate at the lower rate `c`, against both at their mean
 * (Turner, Ly and Grünwald, arXiv 2106.02693). It holds for any true rates, however wrong `a` and `c` are.
 */
export function pairFactor(a: number, c: number, baselinePassed: boolean, candidatePassed: boolean): number {
  const m = (a + c) / 2;
  return (baselinePassed ? a / m : (1 - a) / (1 - m)) * (candidatePassed ? c / m : (1 - c) / (1 - m));
}

/**
 * The bet that a trial passes at `rate`, not at the higher `floor`. Its expected value is linear in the true rate, so
 * over one trial of each of several tasks it holds wherever the mean of their rates meets the floor.
 */
export function floorFactor(floor: number, rate: number, passed: boolean): number {
  return passed ? rate / floor : (1 - rate) / (1 - floor);
}

/** The bet of a share `stake` that `excess`, which lies between -1 and 1, is above zero on average. */
export function excessFactor(stake: number, excess: number): number {
  return 1 + stake * excess;
}

const MOST_STEPS = 1000;

/** Several bets on one question, each with a share of the opening 1. It does nearly as well as the best of them. */
export class Mixture {
  readonly #wealth: number[];

  constructor(readonly bets: readonly { size: number; share: number }[]) {
    this.#wealth = bets.map(({ share }) => share);
  }

  get value(): number {
    return sum(this.#wealth);
  }

  /** The fewest times that these factors must apply for the value to reach `target`. */
  stepsTo(target: number, factorOf: (size: number) => number): number {
    const factors = this.bets.map(({ size }) => factorOf(size));
    let steps = 1;
    while (steps < MOST_STEPS && sum(this.#wealth.map((wealth, bet) => wealth * factors[bet]! ** steps)) < target)
      steps++;
    return steps;
  }

  multiply(factorOf: (size: number) => number): void {
    this.bets.forEach(({ size }, bet) => (this.#wealth[bet] = (this.#wealth[bet] ?? 0) * factorOf(size)));
  }
}
