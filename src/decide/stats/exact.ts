import gammaln from "@stdlib/math-base-special-gammaln";
import type { TwoArms } from "./counts.ts";
import { sum } from "./sums.ts";

/** The chance of `first`, `first + 1`, … */
interface Distribution {
  first: number;
  chances: number[];
}

/** Equal p-values that were summed in another order differ by less than this share. */
const ROUNDING = 1e-7;
/** Dropping tails below this keeps the stratified test quick for thousands of tasks. */
const NEGLIGIBLE = 1e-40;

/** Fisher's exact test. Each test here is one-sided: it asks whether `candidate` passes less often. */
export function fisher(table: TwoArms): number {
  return atMost(passesUnderNull(table), table.candidate.passed);
}

/** The exact form of the Cochran–Mantel–Haenszel test: the candidate's passes in all, given each table's margins. */
export function stratified(tables: readonly TwoArms[]): number {
  const total = tables.map(passesUnderNull).reduce(convolve, { first: 0, chances: [1] });
  return atMost(total, sum(tables.map(({ candidate }) => candidate.passed)));
}

/**
 * The min-p adjustment for independent discrete tests (Westfall and Wolfinger, 1997). The function it returns gives
 * the chance, were nothing worse, that any of these tables has a Fisher p-value as small as `p`. A table whose margins
 * cannot reach `p` adds nothing, which is the power that Bonferroni's correction wastes.
 */
export function minP(tables: readonly TwoArms[]): (p: number) => number {
  const steps = tables
    .flatMap((table) => {
      const reachable = cumulative(passesUnderNull(table).chances).slice(0, -1);
      return reachable.map((p, index) => ({ p, logNone: Math.log1p(-p) - Math.log1p(-(reachable[index - 1] ?? 0)) }));
    })
    .filter(({ p }) => p < 1)
    .sort((a, b) => a.p - b.p);
  const logNone = cumulative(steps.map((step) => step.logNone));
  return (p) => {
    if (p >= 1 - ROUNDING) return 1;
    let [low, high] = [0, steps.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((steps[middle]?.p ?? 1) <= p * (1 + ROUNDING)) low = middle + 1;
      else high = middle;
    }
    return low === 0 ? 0 : -Math.expm1(logNone[low - 1] ?? 0);
  };
}

/** With both margins fixed, the candidate's passes are hypergeometric. */
function passesUnderNull({ baseline, candidate }: TwoArms): Distribution {
  const passes = baseline.passed + candidate.passed;
  const first = Math.max(0, passes - baseline.trials);
  const logAll = logChoose(baseline.trials + candidate.trials, passes);
  const chances = Array.from({ length: Math.min(passes, candidate.trials) - first + 1 }, (_, index) =>
    Math.exp(logChoose(candidate.trials, first + index) + logChoose(baseline.trials, passes - first - index) - logAll),
  );
  // Scaling takes out the error that all the terms share.
  const total = sum(chances);
  return { first, chances: chances.map((chance) => chance / total) };
}

function convolve(a: Distribution, b: Distribution): Distribution {
  if (b.chances.length === 1) return { first: a.first + b.first, chances: a.chances };
  const sums = new Float64Array(a.chances.length + b.chances.length - 1);
  b.chances.forEach((right, j) => {
    if (right <= NEGLIGIBLE) return;
    for (let i = 0; i < a.chances.length; i++) sums[i + j] = (sums[i + j] ?? 0) + (a.chances[i] ?? 0) * right;
  });
  const from = sums.findIndex((chance) => chance > NEGLIGIBLE);
  const to = sums.findLastIndex((chance) => chance > NEGLIGIBLE);
  return { first: a.first + b.first + from, chances: Array.from(sums.subarray(from, to + 1)) };
}

function atMost({ first, chances }: Distribution, value: number): number {
  if (value - first >= chances.length - 1) return 1;
  return Math.min(1, cumulative(chances)[value - first] ?? 0);
}

function cumulative(values: readonly number[]): number[] {
  let total = 0;
  return values.map((value) => (total += value));
}

function logChoose(n: number, k: number): number {
  return gammaln(n + 1) - gammaln(k + 1) - gammaln(n - k + 1);
}
