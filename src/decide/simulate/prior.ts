import gammaln from "@stdlib/math-base-special-gammaln";
import type { Counts } from "../model.ts";
import type { Belief } from "../stats/odds.ts";
import { sum } from "../stats/sums.ts";

const WEIGHTS = [0.03, 0.06, 0.12, 0.25, 0.5, 1, 2, 4, 8, 16];
/** A suite of mostly reliable tasks, which a few stored trials are enough to overrule. */
const USUAL: Belief = { passes: 1.5, fails: 0.4 };
const SPREAD = 1.5;

/**
 * The spread of pass rates that best explains a suite's stored trials. A task at 10 of 10 is more reliable among others
 * like it than among flaky ones, and a forecast that ignored this would overstate what a steady suite costs.
 */
export function priorOf(stored: readonly Counts[]): Belief {
  const fit = ({ passes, fails }: Belief): number =>
    sum(stored.map(({ passed, trials }) => logBeta(passes + passed, fails + trials - passed))) -
    stored.length * logBeta(passes, fails) -
    (Math.log(passes / USUAL.passes) ** 2 + Math.log(fails / USUAL.fails) ** 2) / (2 * SPREAD ** 2);
  const priors = WEIGHTS.flatMap((passes) => WEIGHTS.map((fails) => ({ passes, fails })));
  const fits = priors.map(fit);
  return priors[fits.indexOf(Math.max(...fits))] ?? USUAL;
}

function logBeta(a: number, b: number): number {
  return gammaln(a) + gammaln(b) - gammaln(a + b);
}
