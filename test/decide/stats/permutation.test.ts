import { expect, test } from "vitest";
import { fisher } from "../../../src/decide/stats/exact.ts";
import { permutationTest } from "../../../src/decide/stats/permutation.ts";
import { seededRandom } from "../../../src/decide/stats/random.ts";

const valuesOf = ({ passed, trials }) => Array.from({ length: trials }, (_, at) => Number(at < passed));
const both = (from: number, of: number, to: number, trials: number) => {
  const table = { baseline: { passed: from, trials: of }, candidate: { passed: to, trials } };
  return [permutationTest(valuesOf(table.baseline), valuesOf(table.candidate)), fisher(table)] as const;
};

test("on passes and fails it is Fisher's test, whichever arm is larger", () => {
  for (const [p, exact] of [both(5, 5, 0, 5), both(28, 30, 1, 4), both(4, 4, 9, 30), both(45, 50, 30, 50)]) {
    expect(p / exact).toBeCloseTo(1, 6);
  }
});

test("on large arms it errs high, and still proves a clear fall", () => {
  for (const [p, exact] of [both(180, 200, 120, 200), both(990, 1000, 22, 30), both(60, 60, 500, 900)]) {
    expect(p).toBeGreaterThanOrEqual(exact);
    expect(p).toBeLessThan(1e-4);
  }
});

test("arms that are alike get a small p-value no more often than it says", () => {
  const random = seededRandom(7);
  const draw = (count: number) => Array.from({ length: count }, () => 1 - random() ** 4);
  const small = Array.from({ length: 2000 }, (_, run) => permutationTest(draw(3 + (run % 9)), draw(3 + (run % 5))));
  expect(small.filter((p) => p <= 0.02).length).toBeLessThanOrEqual(55);
});
