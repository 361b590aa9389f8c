import { describe, expect, test } from "vitest";
import { firstAttempt } from "../../bench/report/synthetic-run.ts";
import { certify } from "../../src/decide/certify.ts";
import { policySchema } from "../../src/decide/policy.ts";
import { atRates, howMany, run, tasksOf } from "../support/gate.ts";

describe("floors", () => {
  const tagged = tasksOf(20).map((task, n) => ({
    ...task,
    tags: n < 4 ? ["api"] : [],
    difficulty: n < 4 ? ("hard" as const) : ("easy" as const),
  }));
  const apiAt = (baseline: number, candidate: number) => (request) =>
    Number(request.task.slice(1)) >= 4 || atRates(baseline, candidate)(request);
  const floorBlocks = (agent, floor) =>
    howMany(20, async (seed) =>
      (await run(tagged, agent, { seed, policy: { floors: [floor] } })).kinds.includes("floor"),
    );

  test.each([{ tag: "api" }, { difficulty: "hard" }])("a slice %o that falls under its floor blocks", async (slice) => {
    expect(await floorBlocks(apiAt(1, 0.6), { ...slice, passRate: 0.9 })).toBeGreaterThanOrEqual(17);
  });

  test("the reason names the slice, both rates and the floor", async () => {
    const { reasons } = await run(tagged, apiAt(1, 0), { policy: { floors: [{ tag: "api", passRate: "99.5%" }] } });
    expect(reasons.find(({ kind }) => kind === "floor")).toMatchObject({
      subject: "tag api ≥ 99.5%",
      text: "The pass rate of the tasks tagged `api` fell from 100% to 0% in 16 pairs, under the floor of 99.5%.",
    });
  });

  test("a fall that stays above the floor is not the floor's to block", async () => {
    expect(await floorBlocks(apiAt(1, 0.7), { tag: "api", passRate: 0.6 })).toBe(0);
  });

  test("drift under the floor does not block, though the stored baseline meets it", async () => {
    expect(await floorBlocks(apiAt(0.6, 0.6), { tag: "api", passRate: 0.9 })).toBe(0);
  });

  test("a base that is already under its floor is remarked on", async () => {
    const { verdict, reasons } = await run(tasksOf(10, 7), () => true, { policy: { floors: [{ passRate: 0.9 }] } });
    expect(verdict).toBe("pass");
    expect(reasons[0]?.text).toBe("On the base, the pass rate of the suite is 70%, already under the floor of 90%.");
  });
});

describe("certifying", () => {
  const policy = policySchema.parse({ floors: [{ passRate: 0.9 }] });
  const logOf = (trials: number, passed = trials, task = "t0") =>
    Array.from({ length: trials }, (_, index) => ({
      ...firstAttempt(task, "a", index),
      phase: "run",
      outcome: index < passed ? ("pass" as const) : ("fail" as const),
    }));

  test("90% takes 29 straight passes, and fewer say how many more", () => {
    const [few] = certify(tasksOf(1), logOf(28), "a", policy);
    expect(few).toMatchObject({ passRate: 1, met: false, moreTrials: 1 });
    expect(few?.lowerBound).toBeCloseTo(0.05 ** (1 / 28), 6);
    expect(certify(tasksOf(1), logOf(29), "a", policy)).toMatchObject([{ met: true, moreTrials: 0 }]);
  });

  test("no number of trials certifies a rate under the floor", () => {
    expect(certify(tasksOf(1), logOf(100, 85), "a", policy)).toMatchObject([{ met: false, moreTrials: null }]);
  });

  test("a task with no trials leaves its floor uncertified", () => {
    expect(certify(tasksOf(2), logOf(100), "a", policy)).toMatchObject([{ met: false, lowerBound: null }]);
  });
});
