import { describe, expect, test } from "vitest";
import { atRates, breaks, howMany, luck, run, tasksOf } from "../support/gate.ts";

describe("screening", () => {
  test("a harmless change to a steady suite takes one trial per task and never runs the base", async () => {
    const { verdict, reasons, rounds, log, tasks } = await run(tasksOf(10), () => true);
    expect({ verdict, reasons, rounds }).toEqual({ verdict: "pass", reasons: [], rounds: 1 });
    expect(log.map(({ arm, index, planned }) => [arm, index, planned])).toEqual(Array(10).fill(["candidate", 0, true]));
    expect(tasks[0]).toEqual({
      id: "t0",
      status: "ok",
      guarded: true,
      stored: { passed: 10, trials: 10 },
      baseline: { passed: 0, trials: 0 },
      candidate: { passed: 1, trials: 1 },
    });
  });

  test("one unlucky failure is cleared by more trials, which stay out of the pass rate", async () => {
    const { verdict, statuses, log } = await run(tasksOf(10), ({ task, index }) => task !== "t0" || index > 0);
    expect([verdict, statuses.t0]).toEqual(["pass", "ok"]);
    expect(log.filter(({ arm }) => arm === "baseline")).toEqual([]);
    expect(log.filter(({ planned }) => planned)).toHaveLength(10);
  });

  test("a task with nothing stored first runs five times on the base", async () => {
    const { verdict, tasks, log } = await run([{ id: "t0" }, ...tasksOf(8).slice(1)], breaks("t0"));
    expect(verdict).toBe("regression");
    expect(tasks[0]).toMatchObject({ status: "regressed", stored: null, guarded: true });
    expect(log.filter(({ phase }) => phase === "warm-up").map(({ task, arm }) => task + arm)).toEqual(
      Array(5).fill("t0baseline"),
    );
  });

  test("an unreliable task runs once, is shown, and cannot block alone", async () => {
    const { verdict, tasks } = await run(
      [...tasksOf(10), { id: "weak", stored: { passed: 5, trials: 10 } }],
      breaks("weak"),
    );
    expect(verdict).toBe("pass");
    expect(tasks.at(-1)).toMatchObject({ status: "unguarded", guarded: false, candidate: { passed: 0, trials: 1 } });
  });

  test("a weak task that now passes gets a few more trials and shows as improved", async () => {
    const weak = ["fixed", "lucky"].map((id) => ({ id, stored: { passed: 1, trials: 10 } }));
    const { tasks } = await run([...weak, ...tasksOf(10)], ({ task, index }) => task !== "lucky" || index === 0);
    expect(tasks.slice(0, 2)).toMatchObject([
      { status: "improved", candidate: { passed: 3, trials: 3 } },
      { status: "unguarded", candidate: { passed: 1, trials: 3 } },
    ]);
  });
});

describe("confirming", () => {
  test("a broken task is blocked on fresh pairs, and named with its counts", async () => {
    const { verdict, reasons, log } = await run(tasksOf(10), breaks("t3"));
    expect(verdict).toBe("regression");
    const text = "`t3` passed 0 of 6 trials with this change, and 3 of 3 on the base.";
    expect(reasons).toEqual([{ kind: "task", verdict: "regression", task: "t3", text }]);
    expect(new Set(log.filter(({ arm }) => arm === "baseline").map(({ task }) => task))).toEqual(new Set(["t3"]));
  });

  test("failures in the screen are not evidence, however many", async () => {
    expect((await run(tasksOf(10), ({ phase }) => phase !== "screen")).verdict).toBe("pass");
  });

  test("it does not stop at the first proof", async () => {
    const slow = ({ task, arm, index }) => (task === "t2" && arm === "baseline" ? index % 2 === 1 : null);
    const { tasks } = await run(tasksOf(20), (request) => slow(request) ?? breaks("t0", "t1", "t2")(request));
    expect(tasks.filter(({ status }) => status === "regressed").map(({ id }) => id)).toEqual(["t0", "t1", "t2"]);
  });

  test("broken tasks are not reported as a broad drop too, and cost the healthy ones few trials", async () => {
    const { kinds, tasks } = await run(tasksOf(3), breaks("t0", "t1"));
    expect(kinds).toEqual(["task", "task"]);
    expect(tasks[2]?.candidate.trials).toBeLessThan(20);
  });

  test.each([3, 5])("%i tasks that broke or drifted cost the healthy ones a few trials each", async (count) => {
    const down = ({ task }) => task < `t${count}`;
    for (const agent of [(request) => !down(request), (request) => request.arm === "baseline" || !down(request)]) {
      const { log } = await run(tasksOf(10), agent);
      expect(log.filter((trial) => !down(trial)).length).toBeLessThan(45);
    }
  });

  test("a broad drop is still found beside a broken task, so that accepting one does not hide the other", async () => {
    const { kinds } = await run(tasksOf(20), (request) => breaks("t0")(request) && atRates(1, 0.65)(request));
    expect(kinds).toEqual(expect.arrayContaining(["task", "suite"]));
  });

  test("hard tasks that all fall to nothing block together, with or without reliable ones beside them", async () => {
    const hard = tasksOf(15, 4);
    const easy = ["a", "b", "c", "d", "e"].map((id) => ({ id, stored: { passed: 10, trials: 10 } }));
    const agent = (request) => !request.task.startsWith("t") || atRates(0.4, 0)(request);
    expect((await run(hard, agent)).kinds).toEqual(["suite"]);
    expect((await run([...easy, ...hard], agent)).kinds).toEqual(["suite"]);
  });

  test("a task that looked worse without proof is a suspect, and does not block", async () => {
    const { verdict, statuses } = await run(tasksOf(10), breaks("t0"), { policy: { alpha: 1e-30 } });
    expect([verdict, statuses.t0]).toEqual(["pass", "suspect"]);
  });

  test("the default and a smaller drop catch a halved task that a drop of 95% lets by", async () => {
    const halved = (request) => request.task !== "t0" || atRates(1, 0.5)(request);
    const caught = (policy) =>
      howMany(40, async (seed) => (await run(tasksOf(10), halved, { seed, policy })).verdict === "regression");
    expect(await caught({ drop: "50%" })).toBeGreaterThan(32);
    expect(await caught({ drop: undefined })).toBeGreaterThan(28);
    expect(await caught({ drop: 0.95 })).toBeLessThan(20);
  });

  test("a stored baseline that is far too good does not raise false blocks past alpha", async () => {
    const blocked = async (seed) => (await run(tasksOf(8), atRates(0.5, 0.5), { seed })).verdict === "regression";
    expect(await howMany(200, blocked)).toBeLessThanOrEqual(10);
  });

  test("nor do rates that swing from pair to pair", async () => {
    const agent = (request) => luck(request) < (request.seed % 2 === 0 ? 0.9 : 0.2);
    const blocked = async (seed) => (await run(tasksOf(8), agent, { seed })).verdict === "regression";
    expect(await howMany(200, blocked)).toBeLessThanOrEqual(10);
  });
});

describe("both arms down", () => {
  test("a task that fails in both arms has drifted, which is not this change's doing", async () => {
    const { verdict, statuses } = await run(tasksOf(10), ({ task }) => task !== "t0");
    expect([verdict, statuses.t0, statuses.t1]).toEqual(["pass", "drifted", "ok"]);
  });

  test("where most of the suite does, nothing was tested", async () => {
    const { verdict, reasons } = await run(tasksOf(10), ({ task }) => task < "t3");
    expect(verdict).toBe("inconclusive");
    expect(reasons).toMatchObject([
      { kind: "base", text: expect.stringContaining("7 of 10 tasks failed on the base too") },
    ]);
  });

  test.each([0, 3])("a suite stored at %i of 10 in which nothing passes is never green", async (passed) => {
    expect(await run(tasksOf(6, passed), () => false)).toMatchObject({ verdict: "inconclusive", kinds: ["base"] });
  });

  test("a candidate that passes where the base fails is a pass", async () => {
    for (const tasks of [tasksOf(5), tasksOf(5, 0), [{ id: "unrecorded" }]]) {
      expect((await run(tasks, ({ arm }) => arm === "candidate")).verdict).toBe("pass");
    }
  });
});

describe("errors", () => {
  test("an error is retried under its index and seed, and is neither a pass nor a fail", async () => {
    const { verdict, tasks, log } = await run(
      tasksOf(10),
      ({ task, attempt }) => task !== "t0" || attempt > 0 || "error",
    );
    const [first, second, ...more] = log.filter(({ task }) => task === "t0");
    expect([verdict, tasks[0]?.candidate, more]).toEqual(["pass", { passed: 1, trials: 1 }, []]);
    expect(second).toEqual({ ...first, attempt: 1, outcome: "pass" });
  });

  test("a task that still errs is undecided, with the cause, and the verdict inconclusive", async () => {
    const agent = ({ task }) => task !== "t0" || { outcome: "error" as const, cause: "503 Overloaded.\nat line 3" };
    const { verdict, statuses, reasons } = await run(tasksOf(10), agent);
    expect([verdict, statuses.t0, statuses.t1]).toEqual(["inconclusive", "undecided", "ok"]);
    expect(reasons.map(({ text }) => text)).toEqual([
      "Errors that persisted after retries left `t0` undecided (503 Overloaded).",
    ]);
  });

  test("a regression that is proven elsewhere stands, and the errors are still listed", async () => {
    const { verdict, kinds } = await run(tasksOf(10), (request) =>
      request.task === "t0" ? "error" : breaks("t1")(request),
    );
    expect([verdict, kinds]).toEqual(["regression", ["task", "errors"]]);
  });

  test("an outage is inconclusive, and is not paid for many times over", async () => {
    const { verdict, log } = await run(tasksOf(20), () => "error");
    expect(verdict).toBe("inconclusive");
    expect(log.length).toBeLessThan(20 * 3 + 20);
  });

  test("errors of the base alone leave a suspect undecided", async () => {
    const { verdict, statuses } = await run(tasksOf(10), ({ task, arm }) =>
      arm === "baseline" ? "error" : task !== "t0",
    );
    expect([verdict, statuses.t0]).toEqual(["inconclusive", "undecided"]);
  });

  test("retries do not hide a change that causes errors", async () => {
    const { verdict, reasons } = await run(
      tasksOf(10),
      ({ arm, attempt }) => arm === "baseline" || attempt > 0 || "error",
    );
    expect(verdict).toBe("regression");
    expect(reasons).toMatchObject([
      { kind: "errors", text: expect.stringMatching(/^This change causes errors: \d+ of/) },
    ]);
  });

  test("errors that hit both arms alike are not blamed on the change", async () => {
    expect((await run(tasksOf(10), ({ attempt }) => attempt > 0 || "error")).verdict).toBe("pass");
    const agent = (request) => luck(request, request.attempt) > 0.4 || "error";
    const blocked = async (seed) => (await run(tasksOf(6), agent, { seed })).verdict === "regression";
    expect(await howMany(100, blocked)).toBeLessThanOrEqual(5);
  });

  test("a pair that an error splits is run again whole, and its first half is not evidence", async () => {
    const agent = ({ task, arm, phase, attempt }) => {
      if (task !== "t0" || phase !== "confirm") return task !== "t0" || phase !== "screen";
      return attempt > 0 || (arm === "baseline" && "error");
    };
    const { verdict, log } = await run(tasksOf(10), agent);
    expect(verdict).toBe("pass");
    const pair = log.filter(({ seed }) => seed === log.find(({ phase }) => phase === "confirm")?.seed);
    expect(pair.map(({ arm, attempt }) => `${arm} ${attempt}`).sort()).toEqual([
      "baseline 0",
      "baseline 1",
      "candidate 0",
      "candidate 1",
    ]);
  });
});

describe("without confirming", () => {
  const policy = { confirm: false, trials: 6 };

  test("the base never runs, and the verdict says that it cannot tell drift", async () => {
    const { reasons, log, tasks } = await run(tasksOf(4), breaks("t0"), { policy });
    expect(log.map(({ arm }) => arm)).toEqual(Array(24).fill("candidate"));
    expect(reasons.map(({ kind }) => kind)).toEqual(["task", "fixed-sample"]);
    expect(tasks[0]).toMatchObject({
      status: "regressed",
      stored: { passed: 10, trials: 10 },
      baseline: { trials: 0 },
    });
  });

  test("errors, a spent budget and a missing baseline are never a pass", async () => {
    const erring = await run(tasksOf(4), ({ index }) => index !== 2 || "error", { policy });
    const cut = await run(tasksOf(4), () => true, { policy: { ...policy, budget: { trials: 20 } } });
    const unrecorded = await run([{ id: "added" }, ...tasksOf(4)], () => true, { policy });
    expect([erring, cut, unrecorded].map(({ verdict }) => verdict)).toEqual(Array(3).fill("inconclusive"));
    expect([erring.kinds, cut.kinds]).toEqual([["errors"], ["budget"]]);
  });
});
