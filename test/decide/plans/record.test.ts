import fc from "fast-check";
import { expect, test } from "vitest";
import type { Counts } from "../../../src/decide/model.ts";
import { recordPlanner } from "../../../src/decide/plans/record.ts";
import { TrialLog } from "../../../src/decide/trial-log.ts";

/** The phase of each trial that one task gets, where the nth passes if `passes[n]`, or else like the last of them. */
function phases(stored: Counts | undefined, passes: boolean[], plan = {}) {
  const planner = recordPlanner({ tasks: [{ id: "a", stored }], arm: "current", ...plan });
  const log = new TrialLog();
  for (let next = planner.next(log).needed.at(-1); next; next = planner.next(log).needed.at(-1)) {
    log.add({ ...next, attempt: 0, seed: 0, outcome: (passes[next.index] ?? passes.at(-1)) ? "pass" : "fail" });
  }
  expect(planner.next(log).end()).toEqual([]);
  return log.entries.map(({ phase }) => phase[0]).join("");
}

const of = (passed: number, trials: number) => ({ passed, trials });

test("a task that does as expected gets one trial, and a new one five", () => {
  expect([phases(of(10, 10), [true]), phases(of(0, 10), [false]), phases(undefined, [false])]).toEqual([
    "u",
    "u",
    "uuuuu",
  ]);
});

test("a surprise in either direction is followed up, and a change gets five fresh trials", () => {
  expect(phases(of(10, 10), [false, true])).toBe("upp");
  expect(phases(of(10, 10), [false])).toBe("upprrrrr");
  expect(phases(of(0, 10), [true])).toBe("upprrrrr");
});

test("a fall that may or may not be a break gets further trials", () => {
  expect(phases(of(8, 10), [false, false, false, false, false, true, false])).toMatch(/^up+r{5}v+$/);
});

test("a late run gets one trial whatever it shows", () => {
  expect([phases(of(10, 10), [false], { late: true }), phases(undefined, [true], { late: true })]).toEqual(["u", "u"]);
});

test("no outcomes make a task take more than twenty trials", () => {
  const stored = fc.tuple(fc.nat(30), fc.nat(30)).map(([passed, failed]) => of(passed, passed + failed + 1));
  fc.assert(
    fc.property(
      stored,
      fc.array(
        fc.nat(9).map((n) => n < 2),
        { minLength: 20 },
      ),
      (counts, passes) => {
        expect(phases(counts, passes)).toMatch(/^(?=.{1,20}$)u+p*(r{5}v*)?$/);
      },
    ),
    { seed: 1, numRuns: 500 },
  );
});

test("under a budget, a surprise waits for every task's first trial, and comes before any second", () => {
  const tasks = [{ id: "surprising", stored: of(10, 10) }, { id: "new" }];
  const planner = recordPlanner({ tasks, arm: "current" });
  const log = new TrialLog();
  log.add({ ...planner.next(log).needed[0]!, attempt: 0, seed: 0, outcome: "fail" });
  const order = planner.next(log).needed.toSorted((a, b) => b.priority! - a.priority!);
  expect(order.slice(0, 3).map(({ task, index }) => `${task} ${index}`)).toEqual(["new 0", "surprising 1", "new 1"]);
});
