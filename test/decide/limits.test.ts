import { describe, expect, test } from "vitest";
import { firstAttempt } from "../../bench/report/made-up.ts";
import { certify } from "../../src/decide/certify.ts";
import { policySchema } from "../../src/decide/policy.ts";
import { atRates, howMany, luck, run, tasksOf } from "../support/gate.ts";

describe("critical checks", () => {
  const tasks = (breached?: string[]) => [
    { id: "t0", critical: true, stored: { passed: 10, trials: 10, breached } },
    ...tasksOf(10).slice(1),
  ];
  const breach = (...breached: string[]) => ({ outcome: "fail" as const, breach: true, breached });
  const third = ({ task, arm, index }) => task === "t0" && arm === "candidate" && index === 2;

  test("their task gets three trials, and one breach blocks whatever the average", async () => {
    expect((await run(tasks(), () => true)).tasks[0]?.candidate.trials).toBe(3);
    const { verdict, reasons } = await run(tasks(), (request) => !third(request) || breach("keeps production"));
    expect(verdict).toBe("regression");
    expect(reasons).toMatchObject([{ kind: "critical", task: "t0", subject: "keeps production" }]);
  });

  test("even on a task too unreliable to guard, and where the breach has no name", async () => {
    const weak = [{ id: "t0", critical: true, stored: { passed: 2, trials: 10 } }, ...tasksOf(10).slice(1)];
    expect((await run(weak, (request) => !third(request) || breach())).kinds).toEqual(["critical"]);
  });

  test("a breach that the stored or the fresh base shares is reported and does not block", async () => {
    const stored = await run(tasks(["a"]), (request) => !third(request) || breach("a"));
    const fresh = await run(
      tasks(),
      (request) => (!third(request) && (request.arm === "candidate" || request.index !== 1)) || breach("a"),
    );
    for (const { verdict, reasons } of [stored, fresh]) {
      expect(verdict).toBe("pass");
      expect(reasons[0]?.text).toBe('`t0` breached the critical check "a", and so does the base.');
    }
  });

  test("the base's breach of one check does not excuse another", async () => {
    const { reasons } = await run(tasks(["a"]), (request) => !third(request) || breach("a", "b"));
    expect(reasons.map(({ subject, verdict }) => [subject, verdict])).toEqual([
      ["b", "regression"],
      ["a", "pass"],
    ]);
  });

  test("where the base cannot be run, the breach blocks and says so", async () => {
    const { reasons } = await run(tasks(), (request) =>
      request.arm === "baseline" ? "error" : !third(request) || breach(),
    );
    expect(reasons[0]).toMatchObject({ verdict: "regression", text: expect.stringContaining("could not be run") });
  });

  test("a crash is a fail and no breach", async () => {
    expect((await run(tasks(), (request) => !third(request))).verdict).toBe("pass");
  });
});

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
    expect(reasons[0]?.text).toBe("Cost rose by 60% in a typical trial, past the limit of +25%.");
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

  test("a rare runaway trial does not block: the limit is about the typical one", async () => {
    const agent = (request) => ({
      outcome: "pass" as const,
      costUsd: request.arm === "candidate" && luck(request) < 0.1 ? 100 : 1,
    });
    expect((await run(tasksOf(10), agent, { policy })).verdict).toBe("pass");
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
      maxIncrease: { costUsd: 0, tokens: 0, seconds: 0, steps: 0, friction: 0, fallback: 0 },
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
    expect(await howMany(60, blocked)).toBeLessThanOrEqual(3);
  });
});
