import { describe, expect, test } from "vitest";
import { howMany, luck, run, tasksOf } from "../../support/gate.ts";

describe("efficiency", () => {
  const usual = { costUsd: 1, tokens: 1000, seconds: 30, steps: 10, friction: 1 };
  const using = (metric: string, times: number) => (request) => ({
    outcome: "pass" as const,
    ...usual,
    [metric]: usual[metric] * (request.arm === "candidate" ? times : 1) * (0.8 + 0.4 * luck(request)),
  });

  test.each(Object.keys(usual))("%s past its limit blocks, and within it does not", async (metric) => {
    const policy = { maxIncrease: { [metric]: "25%" } };
    const past = await run(tasksOf(10, 10, usual), using(metric, 1.8), { policy });
    expect(past.reasons).toMatchObject([{ kind: "efficiency", verdict: "regression", subject: metric }]);
    expect((await run(tasksOf(10, 10, usual), using(metric, 1.15), { policy })).verdict).toBe("pass");
  });

  test("so does the fallback rate, and one that stays at nothing costs no pairs", async () => {
    const [tasks, policy] = [tasksOf(10, 10, { fallback: 0 }), { maxIncrease: { fallback: "10%" } }];
    const risen = await run(tasks, ({ arm }) => ({ outcome: "pass", fallback: arm === "candidate" }), { policy });
    expect(risen.reasons[0]?.text).toBe("The fallback rate rose from 0% to 100%, past the limit of +10%.");
    expect((await run(tasks, () => ({ outcome: "pass", fallback: false }), { policy })).log).toHaveLength(10);
  });

  const policy = { maxIncrease: { costUsd: 0.25 } };

  test("with no stored figure, pairs decide", async () => {
    const { reasons } = await run(
      tasksOf(10),
      ({ arm }) => ({ outcome: "pass", costUsd: arm === "baseline" ? 1 : 1.6 }),
      { policy },
    );
    expect(reasons[0]?.text).toBe("Cost rose by 60% in total, past the limit of +25%.");
  });

  test("a price rise that hits both arms does not block", async () => {
    expect((await run(tasksOf(10, 10, { costUsd: 0.2 }), using("costUsd", 1), { policy })).verdict).toBe("pass");
  });

  test("a warm cache in one arm does not block", async () => {
    const agent = ({ arm }) => ({
      outcome: "pass" as const,
      costUsd: arm === "baseline" ? 0.2 : 1,
      uncachedCostUsd: 1,
    });
    expect((await run(tasksOf(10, 10, { costUsd: 0.2 }), agent, { policy })).verdict).toBe("pass");
  });

  test("rare runaway trials block, unless the base has them too", async () => {
    const agent = (arms: string[]) => (request) => ({
      outcome: "pass" as const,
      costUsd: arms.includes(request.arm) && luck(request) < 1 / 8 ? 100 : 1,
    });
    const blocked = (arms: string[]) =>
      howMany(10, async (seed) => (await run(tasksOf(24, 10, usual), agent(arms), { policy, seed })).kinds.length > 0);
    expect(await blocked(["candidate"])).toBeGreaterThanOrEqual(8);
    expect(await blocked(["baseline", "candidate"])).toBeLessThanOrEqual(1);
  });

  test("the limit is about the total: one expensive task can pass it, and many cheap ones need not", async () => {
    const tasks = [...tasksOf(19, 10, { costUsd: 1 }), { id: "big", stored: { passed: 10, trials: 10, costUsd: 100 } }];
    const rising =
      (big: number, small: number) =>
      ({ task, arm }) => ({
        outcome: "pass" as const,
        costUsd: (task === "big" ? 100 : 1) * (arm === "baseline" ? 1 : task === "big" ? big : small),
      });
    expect((await run(tasks, rising(2, 1), { policy })).kinds).toEqual(["efficiency"]);
    expect((await run(tasks, rising(1, 2), { policy })).verdict).toBe("pass");
  });

  test("a slow tail passes a limit on the 95th percentile of time, unless the base has it too", async () => {
    const agent = (arms: string[]) => (request) => ({
      outcome: "pass" as const,
      seconds: arms.includes(request.arm) && luck(request) < 0.2 ? 120 : 30,
    });
    const options = { policy: { maxIncrease: { p95Seconds: "50%" } } };
    const slow = await run(tasksOf(30, 10, usual), agent(["candidate"]), options);
    expect(slow.reasons).toMatchObject([{ verdict: "regression", subject: "p95Seconds" }]);
    expect((await run(tasksOf(30, 10, usual), agent(["baseline", "candidate"]), options)).verdict).toBe("pass");
  });

  test("a limit that neither arm reports is not a pass", async () => {
    expect(await run(tasksOf(10), () => true, { policy })).toMatchObject({ verdict: "inconclusive", kinds: ["base"] });
  });

  test("without a limit, a rise does not block and costs no pairs", async () => {
    const { reasons, log } = await run(tasksOf(10, 10, usual), using("tokens", 2));
    expect(reasons).toEqual([]);
    expect(log).toHaveLength(10);
  });

  test("a change cannot get past a limit by no longer reporting the figure", async () => {
    expect(await run(tasksOf(10, 10, usual), () => true, { policy })).toMatchObject({
      verdict: "inconclusive",
      kinds: ["efficiency"],
    });
    expect((await run(tasksOf(10), () => true, { policy })).reasons[0]?.text).toContain("the agent does not report it");
  });

  test("with floors and every limit on and a wrong stored baseline, false blocks stay under alpha", async () => {
    const all = {
      floors: [{ passRate: 0.7 }, { passRate: 0.9 }],
      maxIncrease: { costUsd: 0, tokens: 0, seconds: 0, steps: 0, friction: 0, fallback: 0, p95Seconds: 0 },
    };
    const agent = (request) => ({
      outcome: luck(request) < 0.7 ? ("pass" as const) : ("fail" as const),
      ...Object.fromEntries(
        Object.entries(usual).map(([metric, value]) => [metric, value * (1 + luck(request, metric))]),
      ),
      fallback: luck(request, "fallback") < 0.3,
    });
    const options = { policy: all, concurrency: Infinity };
    const blocked = async (seed) =>
      (await run(tasksOf(6, 10, usual), agent, { ...options, seed })).verdict === "regression";
    expect(await howMany(40, blocked)).toBeLessThanOrEqual(2);
  });
});
