import { expect, test } from "vitest";
import { passesOf } from "../../../bench/calibration/worlds.ts";
import {
  lowerBound,
  meanInterval,
  meanRate,
  pairedDifference,
  quantileInterval,
  wilson,
} from "../../../src/decide/stats/intervals.ts";
import { seededRandom } from "../../../src/decide/stats/random.ts";
import { quantile, sum } from "../../../src/decide/stats/sums.ts";

const near = (low: number, high: number) => ({ low: expect.closeTo(low, 4), high: expect.closeTo(high, 4) });

test("intervals and quantiles have their textbook values", () => {
  expect(wilson({ passed: 81, trials: 263 })).toEqual(near(0.2553, 0.3662));
  expect(wilson({ passed: 0, trials: 20 })).toEqual(near(0, 0.1611));
  expect(lowerBound({ passed: 8, trials: 10 }, 0.025)).toBeCloseTo(0.4439, 4);
  expect(meanInterval([1, 2, 3, 4, 5])).toEqual(near(1.0368, 4.9632));
  expect([0, 0.5, 0.95, 1].map((share) => quantile([10, 1, 3, 2], share))).toEqual([1, 2.5, expect.closeTo(8.95), 10]);
  expect(
    quantileInterval(
      [...Array(100).keys()].map((n) => n + 1),
      0.5,
    ),
  ).toEqual({ low: 40, high: 61 });
});

test("nothing to go on gives no figure, never zero", () => {
  expect([meanRate([{ passed: 0, trials: 0 }]), pairedDifference([]), meanInterval([3]), quantile([], 0.5)]).toEqual(
    Array(4).fill(null),
  );
});

test("each task weighs the same in a pass rate, however many trials it had", () => {
  expect(
    meanRate([
      { passed: 1, trials: 1 },
      { passed: 0, trials: 9 },
    ]),
  ).toMatchObject({ value: 0.5, n: 10 });
});

test.each([
  [1, 10],
  [5, 1],
  [5, 5],
  [20, 1],
  [20, 3],
])("with %i tasks of %i trials, the intervals cover the truth about 95 times in 100", (size, trials) => {
  const random = seededRandom(size * 100 + trials);
  const draw = (rate: number) => ({ trials, passed: passesOf(rate, trials, random) });
  const covered = { rate: 0, difference: 0 };
  for (let run = 0; run < 1000; run++) {
    const rates = Array.from({ length: size }, () => Math.sqrt(random()));
    const truth = sum(rates) / size;
    const tasks = rates.map((rate) => ({ baseline: draw(rate), candidate: draw(0.8 * rate) }));
    const [rate, difference] = [meanRate(tasks.map((task) => task.baseline))!, pairedDifference(tasks)!];
    covered.rate += Number(rate.low <= truth && truth <= rate.high);
    covered.difference += Number(difference.low <= -0.2 * truth && -0.2 * truth <= difference.high);
  }
  expect(Math.min(covered.rate, covered.difference)).toBeGreaterThan(930);
});
