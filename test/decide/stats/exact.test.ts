import fc from "fast-check";
import { expect, test } from "vitest";
import { fisher, minP, stratified } from "../../../src/decide/stats/exact.ts";

const table = (a: number, n: number, b: number, m: number) => ({
  baseline: { passed: a, trials: n },
  candidate: { passed: b, trials: m },
});
const near = (value: number, expected: number) => expect(value / expected).toBeCloseTo(1, 7);

// From scipy 1.18.1's fisher_exact(alternative="less"). The first is Fisher's tea tasting: 17/70.
test.each([
  [3, 4, 1, 4, 0.24285714285714283],
  [5, 5, 0, 5, 0.003968253968253969],
  [5, 5, 3, 5, 0.22222222222222224],
  [9, 10, 2, 7, 0.01753393665158371],
  [0, 5, 5, 5, 1],
  [85, 85, 73, 85, 0.0001609315876723125],
  [11, 14, 1, 10, 0.0013797280926100418],
  [900, 1000, 850, 1000, 0.0004475437693453447],
  [4000, 5000, 3900, 5000, 0.007530834601526358],
])("Fisher's test of %i/%i against %i/%i agrees with scipy", (a, n, b, m, p) => near(fisher(table(a, n, b, m)), p));

test("the stratified test gives the 0.020 that R's mantelhaen.test manual has for its rabbits", () => {
  const doses = [table(0, 6, 0, 5), table(3, 6, 0, 6), table(6, 6, 2, 6), table(5, 6, 6, 6), table(2, 2, 5, 5)];
  expect(stratified(doses).toFixed(3)).toBe("0.020");
  near(stratified(doses), 0.01997245179063361);
});

test("the stratified test agrees with a convolution of scipy's hypergeometric distributions", () => {
  near(stratified(Array.from({ length: 20 }, () => table(4, 5, 3, 5))), 0.002540263730763532);
  near(stratified(Array.from({ length: 300 }, (_, i) => table(i % 6, 5, (i * 7) % 4, 4))), 1.5042393125850607e-12);
});

const counts = fc.integer({ min: 1, max: 4 }).chain((n) => fc.tuple(fc.integer({ min: 0, max: n }), fc.constant(n)));
const tables = fc.array(
  fc.tuple(counts, counts).map(([a, b]) => table(...a, ...b)),
  { minLength: 1, maxLength: 3 },
);
const choose = (n: number, k: number) => (k < 0 || k > n ? 0 : k === 0 ? 1 : (choose(n - 1, k - 1) * n) / k);

/** Every way to deal the tables' passes again between the arms, with its chance. */
function deals([first, ...rest]: ReturnType<typeof table>[]) {
  if (!first) return [{ chance: 1, dealt: [] }];
  const [n, m, passes] = [
    first.baseline.trials,
    first.candidate.trials,
    first.baseline.passed + first.candidate.passed,
  ];
  return Array.from({ length: m + 1 }, (_, b) => b).flatMap((b) => {
    const own = (choose(m, b) * choose(n, passes - b)) / choose(n + m, passes);
    return own === 0
      ? []
      : deals(rest).map(({ chance, dealt }) => ({
          chance: chance * own,
          dealt: [table(passes - b, n, b, m), ...dealt],
        }));
  });
}

test("both tests over several tables equal a count of every possible outcome", () => {
  const passes = (each) => each.reduce((total, { candidate }) => total + candidate.passed, 0);
  const property = fc.property(tables, (seen) => {
    const chanceOf = (holds) =>
      deals(seen).reduce((total, { chance, dealt }) => total + (holds(dealt) ? chance : 0), 0);
    const least = Math.min(...seen.map(fisher));
    near(
      stratified(seen),
      chanceOf((dealt) => passes(dealt) <= passes(seen)),
    );
    near(
      minP(seen)(least),
      chanceOf((dealt) => Math.min(...dealt.map(fisher)) <= least + 1e-9),
    );
  });
  fc.assert(property, { seed: 3, numRuns: 200 });
});
