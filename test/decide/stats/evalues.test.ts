import fc from "fast-check";
import { expect, test } from "vitest";
import { RULE } from "../../../src/decide/constants.ts";
import { excessOf } from "../../../src/decide/metric-increase.ts";
import { METRICS } from "../../../src/decide/metrics.ts";
import { floorFactor, pairFactor } from "../../../src/decide/stats/evalues.ts";
import { chanceOfPasses, oddsOfFall } from "../../../src/decide/stats/odds.ts";
import { sum } from "../../../src/decide/stats/sums.ts";

const GRID = Array.from({ length: 21 }, (_, step) => step / 20);
const ROUNDING = 1e-12;
const share = fc.double({ min: 0.01, max: 0.99, noNaN: true });

/** Exact, over the four outcomes. `both` is the chance that both pass. */
function expected(a: number, c: number, p: number, q: number, both = p * q) {
  return (
    both * pairFactor(a, c, true, true) +
    (p - both) * pairFactor(a, c, true, false) +
    (q - both) * pairFactor(a, c, false, true) +
    (1 - p - q + both) * pairFactor(a, c, false, false)
  );
}

test("whatever the bet, a pair's factor is expected to be at most 1 at all rates where the candidate is no worse", () => {
  const rates = GRID.flatMap((p) => GRID.filter((q) => q >= p).map((q) => [p, q] as const));
  const property = fc.property(share, share, (a, scale) => {
    // A shared seed may tie the two outcomes together, at most so far that the candidate passes whenever the base does.
    const means = rates.flatMap(([p, q]) => [expected(a, a * scale, p, q), expected(a, a * scale, p, q, p)]);
    expect(Math.max(...means)).toBeLessThanOrEqual(1 + ROUNDING);
    expect(expected(a, a * scale, a, a * scale)).toBeGreaterThan(1);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test("a round's floor factor is expected to be at most 1 wherever the tasks' mean rate meets the floor", () => {
  const property = fc.property(fc.array(share, { minLength: 1, maxLength: 8 }), share, (rates, bet) => {
    const floor = sum(rates) / rates.length;
    const each = rates.map(
      (p) => p * floorFactor(floor, floor * bet, true) + (1 - p) * floorFactor(floor, floor * bet, false),
    );
    expect(each.reduce((product, factor) => product * factor)).toBeLessThanOrEqual(1 + 1e-9);
  });
  fc.assert(property, { seed: 1 });
});

test("where the arms are alike, a figure's excess is at most 0 on average", () => {
  const figure = fc.oneof(fc.constant(0), fc.double({ min: 1e-6, max: 1e6, noNaN: true }));
  const property = fc.property(
    fc.constantFrom(...METRICS),
    fc.constantFrom(0, 0.25, 3),
    figure,
    figure,
    figure,
    (metric, limit, a, b, usual) => {
      const both = [
        excessOf(metric, limit, { from: a, to: b }, usual),
        excessOf(metric, limit, { from: b, to: a }, usual),
      ];
      expect(sum(both)).toBeLessThanOrEqual(1e-9);
      expect(Math.min(...both)).toBeGreaterThanOrEqual(-1);
    },
  );
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test("the rule puts no more than alpha at risk", () => {
  expect(Math.max(RULE.spend, RULE.mixture.spend)).toBeLessThan(1);
  expect(sum(RULE.group.alternatives.map((bet) => bet.share))).toBeCloseTo(1, 12);
});

test("the odds of a fall equal the integral over the belief", () => {
  const points = Array.from({ length: 4000 }, (_, step) => (step + 0.5) / 4000);
  const [weight, count] = [fc.integer({ min: 1, max: 12 }), fc.nat(8)];
  const property = fc.property(weight, weight, count, count, share, (passes, fails, passed, failed, scale) => {
    const chance = (by: number) =>
      sum(points.map((p) => p ** (passes - 1) * (1 - p) ** (fails - 1) * (by * p) ** passed * (1 - by * p) ** failed));
    expect(oddsOfFall({ passes, fails }, passed, failed, scale) / (chance(scale) / chance(1))).toBeCloseTo(1, 3);
  });
  fc.assert(property, { seed: 1, numRuns: 30 });
  expect(chanceOfPasses({ passes: 1, fails: 1 }, 3)).toBeCloseTo(1 / 4, 12);
});
