import { sum } from "./sums.ts";

/** The exact test rounds values to this many steps, which keeps it exact, since both arms are rounded alike. */
const STEPS = 20;
/** Past this many values times the square of the smaller arm's, counting takes too long. */
const MOST_COUNTED = 250_000;
/** A difference of fewer standard errors proves nothing, and is not worth counting. */
const LEAST_Z = 1.5;

/**
 * The permutation test for values from 0 to 1: at most the chance that the candidate's mean is this low, were its values
 * drawn at random from those of both arms.
 */
export function permutationTest(baseline: readonly number[], candidate: readonly number[]): number {
  // A high mean of the baseline is the same event, and the smaller arm is the quicker to count.
  if (baseline.length < candidate.length) return permutationTest(mirrored(candidate), mirrored(baseline));
  const all = [...baseline, ...candidate];
  const [share, mean] = [candidate.length / all.length, sum(all) / all.length];
  const shortfall = mean * candidate.length - sum(candidate);
  const variance = share * (1 - share) * sum(all.map((value) => (value - mean) ** 2));
  if (new Set(all).size === 1 || shortfall < LEAST_Z * Math.sqrt(variance)) return 1;
  if (all.length * candidate.length ** 2 <= MOST_COUNTED) return counted(all.map(stepOf), candidate.map(stepOf));

  // Chernoff's bound where each value is drawn on its own, over the least chance that just so many are drawn.
  const logMoment = (tilt: number): number =>
    sum(all.map((value) => Math.log(1 - share + share * Math.exp(tilt * (mean - value)))));
  const tilts = [1, 0.5, 0.25, 0.125].map((part) => (part * shortfall) / variance);
  const logBound = Math.min(...tilts.map((tilt) => logMoment(tilt) - tilt * shortfall));
  return Math.min(1, Math.exp(logBound) * Math.sqrt(8 * all.length * share * (1 - share)));
}

const mirrored = (values: readonly number[]): number[] => values.map((value) => 1 - value);
const stepOf = (value: number): number => Math.round(value * STEPS);

/** The share of the ways to draw as many of `all` whose total is no higher. */
function counted(all: readonly number[], drawn: readonly number[]): number {
  const most = sum(drawn);
  // By how many are drawn, then by their total.
  const ways = Array.from({ length: drawn.length + 1 }, () => new Float64Array(most + 1));
  ways[0]![0] = 1;
  for (const value of all) {
    for (let count = drawn.length; count > 0; count--) {
      for (let total = value; total <= most; total++) ways[count]![total]! += ways[count - 1]![total - value]!;
    }
  }
  return drawn.reduce((share, _, at) => (share * (at + 1)) / (all.length - at), sum([...ways.at(-1)!]));
}
