import { expect, test } from "vitest";
import { compact, dollars, duration, percent, points } from "../../../src/lib/text/format.ts";

test("rounding never turns some into none, nor most into all", () => {
  expect([0, 0.001, 0.856, 0.999, 1, null].map((share) => percent(share))).toEqual([
    "0%",
    "<1%",
    "86%",
    ">99%",
    "100%",
    "–",
  ]);
  expect([0, 0.00042, 0.0999, 12.3, 1234.5].map(dollars)).toEqual(["$0.00", "$0.00042", "$0.10", "$12.30", "$1,235"]);
  expect([999.6, 31_400, 999_600, Number.NaN].map(compact)).toEqual(["1k", "31k", "1M", "–"]);
  expect([0.0002, 0.25, 48, 245].map(duration)).toEqual(["<1ms", "250ms", "48s", "4m 5s"]);
  expect([1.96, 2.26, 15.7, 119.6, 3719].map(duration)).toEqual(["2s", "2.3s", "16s", "2m", "1h 2m"]);
  expect(duration(1e308)).toBe("–");
  expect([-0.02, -0.001].map(points)).toEqual(["−2", "±0"]);
});
