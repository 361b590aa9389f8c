import { describe, expect, test } from "vitest";
import { decideFixed } from "../../src/decide/fixed-sample.ts";
import type { GateTask } from "../../src/decide/model.ts";
import { plannerFor } from "../../src/decide/plans/gate.ts";
import { policySchema } from "../../src/decide/policy.ts";
import { runInRounds } from "../../src/decide/simulate/simulator.ts";
import { atRates, breaks, howMany, luck, onClock, run, tasksOf } from "../support/gate.ts";
import { product, suite, task } from "../support/product.ts";

const policy = { drop: undefined };

describe("the default rule", () => {
  test("the three opening trials count toward the pass rate, and those that follow a failure do not", async () => {
    const { log } = await run(tasksOf(10), ({ task: id, index }) => id !== "t0" || index > 0, { policy });
    expect(log.length).toBeGreaterThan(30);
    expect(log.filter(({ planned }) => planned)).toEqual(log.filter(({ index }) => index < 3));
  });

  test("a steady suite takes three trials per task, in one round", async () => {
    const { verdict, log, rounds } = await run(tasksOf(10), () => true, { policy });
    expect([verdict, log.length, rounds]).toEqual(["pass", 30, 1]);
  });

  test("broken tasks are named, and do not count as a broad drop", async () => {
    const { kinds, statuses } = await run(tasksOf(10, 8), breaks("t0", "t1", "t2"), { policy });
    expect(kinds).toEqual(["task", "task", "task"]);
    expect(statuses.t3).toBe("ok");
  });

  test("a broad drop is proven once, and not task by task", async () => {
    const { kinds, log } = await run(tasksOf(20), atRates(1, 0.7), { policy });
    expect(kinds).toContain("suite");
    expect(log.length).toBeLessThan(20 * 14);
  });

  test.each([1, 2, 3, 4])("the order in which trials end changes nothing (seed %i)", async (seed) => {
    const agent = (request) => atRates(0.9, request.task === "t0" || seed > 2 ? 0.6 : 0.9)(request);
    const options = { policy: { ...policy, floors: [{ passRate: 0.8 }] }, seed };
    const inOrder = await run(tasksOf(8, 9), agent, { ...options, concurrency: 1 });
    const mixed = await onClock(tasksOf(8, 9), agent, (request) => luck(request, "time"), {
      ...options,
      concurrency: 9,
    });
    expect(mixed.decision).toEqual(inOrder.decision);
  });

  test("with scores, shared breaches and a wrong stored baseline, false blocks stay under alpha", async () => {
    const tasks = tasksOf(5, 9, { score: 0.98, breached: ["a"] }).map((each) => ({ ...each, critical: true }));
    const agent = (request) =>
      luck(request, "breach") < 0.15
        ? { outcome: "fail" as const, score: 0, breach: true, breached: ["a"] }
        : scored(0.8, 0.8)(request);
    const options = { policy, concurrency: Infinity };
    const blocked = async (seed) => (await run(tasks, agent, { ...options, seed })).verdict === "regression";
    expect(await howMany(60, blocked)).toBeLessThanOrEqual(3);
  });
});

/** Five checks, each of which passes at its arm's rate. */
function scored(baseline: number, candidate: number) {
  return (request) => {
    const rate = request.arm === "baseline" ? baseline : candidate;
    const score = [1, 2, 3, 4, 5].filter((check) => luck(request, check) < rate).length / 5;
    return { outcome: score === 1 ? ("pass" as const) : ("fail" as const), score };
  };
}

describe("scores", () => {
  const partial = (count: number) => tasksOf(count, 3, { score: 0.8 });

  test("one task's score that halves is a regression", async () => {
    const agent = (request) => scored(0.8, request.task === "t0" ? 0.4 : 0.8)(request);
    const named = async (seed) => (await run(partial(5), agent, { policy, seed })).statuses.t0 === "regressed";
    expect(await howMany(20, named)).toBeGreaterThanOrEqual(17);
  });

  test("so is a small fall in every task's", async () => {
    const { reasons } = await run(partial(20), scored(0.8, 0.62), { policy });
    expect(reasons).toContainEqual(expect.objectContaining({ verdict: "regression", kind: "suite" }));
  });

  test("a suite that never passes every check is still tested", async () => {
    const { verdict, tasks } = await run(tasksOf(6, 0, { score: 0.8 }), () => ({ outcome: "fail", score: 0.8 }), {
      policy,
    });
    expect([verdict, tasks[0]?.status]).toEqual(["pass", "ok"]);
  });

  test("a score that is not between 0 and 1 is refused", async () => {
    await expect(run(partial(1), () => ({ outcome: "pass", score: 80 }))).rejects.toThrow("from 0 to 1");
  });

  test("trials that already exist are tested too", () => {
    const verdictAt = (score: number) => {
      const arm = { passed: 0, trials: 5, score: 0.8 };
      const tasks = tasksOf(8).map(({ id }) => ({ id, baseline: arm, candidate: { ...arm, score } }));
      return decideFixed(tasks, policySchema.parse({})).verdict;
    };
    expect([verdictAt(0.8), verdictAt(0.5)]).toEqual(["pass", "regression"]);
  });

  test("the comment names the checks that were lost, where weights and `passAt` let both arms pass", async () => {
    const rubric = [
      { name: "greets", answer: { contains: "hello" }, weight: 3 },
      { name: "signs", answer: { contains: "bye" }, weight: 6 },
      { name: "rhymes", answer: { contains: "never" } },
    ];
    const tasks = [task("a", { rubric, passAt: "30%" })];
    const repo = product({
      "agent.sh": "echo hello bye",
      "evals/suite.yaml": suite({ tasks, gate: { drop: undefined } }),
    });
    repo.commit({ "agent.sh": "echo hello" });
    expect((await repo.gate()).exitCode).toBe(1);
    expect(new Set(repo.trials().map(({ outcome, score }) => `${outcome} ${score}`))).toEqual(
      new Set(["pass 0.9", "pass 0.3"]),
    );
    expect(repo.result().reasons[0].text).toMatch(
      /scored 30% with this change and 90% on the base.* Checks lost: `signs`\.$/,
    );
  });
});

describe("beside tasks that replayed unchanged", () => {
  const replayed = tasksOf(10)
    .slice(3)
    .map((each) => ({ ...each, replayed: [{ outcome: "pass" as const }] }));
  const trialsOf = (live: object[], agent: (request: { task: string; arm: string }) => boolean) => {
    const planner = plannerFor([...live, ...replayed] as GateTask[], policySchema.parse({}));
    const { end, rounds } = runInRounds(planner, (id, arm) => ({
      outcome: agent({ task: id, arm }) ? "pass" : "fail",
    }));
    return [end.verdict, rounds.flat().length];
  };

  test("weak tasks that fail get one trial each, as they would if every task ran", () => {
    expect(trialsOf(tasksOf(3, 2), () => false)).toEqual(["pass", 3]);
  });

  test("one reliable task gets no rounds for a broad drop, and still blocks if it breaks", () => {
    expect(trialsOf(tasksOf(1), () => true)).toEqual(["pass", 3]);
    expect(trialsOf(tasksOf(1), ({ arm }) => arm === "baseline")[0]).toBe("regression");
  });
});
