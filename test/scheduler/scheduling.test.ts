import { setTimeout } from "node:timers/promises";
import { expect, onTestFinished, test, vi } from "vitest";
import { slotsOf } from "../../src/decide/planned-trial.ts";
import { plannerFor } from "../../src/decide/plans/gate.ts";
import { policySchema } from "../../src/decide/policy.ts";
import { TrialLog } from "../../src/decide/trial-log.ts";
import { type Progress, gate } from "../../src/index.ts";
import { ConcurrencyLimiter, backoffMs } from "../../src/scheduler/concurrency-limiter.ts";
import { atRates, breaks, onClock, run, tasksOf } from "../support/gate.ts";

const timed = (seconds: number[]) => {
  const tasks = seconds.map((each, n) => ({ id: `t${n}`, stored: { passed: 10, trials: 10, seconds: each } }));
  return { tasks, secondsOf: ({ task }) => seconds[Number(task.slice(1))] ?? 0 };
};

test("the longest trials start first, so that no slot idles at the end", async () => {
  const { tasks, secondsOf } = timed([1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 10]);
  const { spans, seconds, most } = await onClock(tasks, () => true, secondsOf, { concurrency: 2 });
  expect([spans[0]?.task, seconds, most]).toEqual(["t10", 10, 2]);
});

test("a suspect's pairs do not wait for a slow task's screen", async () => {
  const { tasks, secondsOf } = timed([1, 1, 1, 1, 1, 1, 1, 1, 1, 10]);
  const { spans } = await onClock(tasks, breaks("t0"), secondsOf, { concurrency: 16 });
  expect(spans.filter(({ phase }) => phase === "confirm").map(({ start }) => start)).toEqual(Array(6).fill(2));
});

test("no slot idles while a trial that is sure to be needed waits", async () => {
  const { tasks, secondsOf } = timed(Array.from({ length: 40 }, (_, n) => 1 + (n % 10) + n / 997));
  const planner = plannerFor(tasks, policySchema.parse({}));
  const policy = { drop: undefined };
  for (let seed = 0; seed < 4; seed++) {
    const { spans, log } = await onClock(tasks, atRates(0.9, 0.85), secondsOf, { seed, policy, concurrency: 8 });
    const endOf = new Map(spans.map(({ task, arm, index, end }) => [`${task} ${arm} ${index}`, end]));
    for (const { end: now } of spans) {
      const running = spans.filter(({ start, end }) => start <= now && now < end);
      if (running.length === 8) continue;
      const ended = log.filter(({ task, arm, index }) => endOf.get(`${task} ${arm} ${index}`)! <= now);
      const { needed } = planner.next(new TrialLog(ended));
      const isRunning = (trial) =>
        running.some(
          ({ task, arm, index }) =>
            task === trial.task && slotsOf(trial).some((slot) => slot.arm === arm && slot.index === index),
        );
      expect(needed.filter((trial) => !isRunning(trial))).toEqual([]);
    }
  }
});

test("rounds is how long the run takes when every trial takes 1 and none waits for a slot", async () => {
  for (let seed = 0; seed < 5; seed++) {
    const { rounds, seconds } = await onClock(tasksOf(6, 9), atRates(0.9, 0.6), () => 1, { seed, concurrency: 999 });
    expect(rounds).toBe(seconds);
  }
});

test.each([1, 3])(
  "at concurrency %i a pair's halves start one after the other, with one seed, either arm first",
  async (concurrency) => {
    const { spans, most } = await onClock(tasksOf(4), breaks("t0", "t1", "t2", "t3"), () => 1, { concurrency });
    const halves = spans.filter(({ phase }) => phase === "confirm");
    const [first, second] = [0, 1].map((half) => halves.filter((_, n) => n % 2 === half));
    expect(most).toBe(concurrency);
    expect(first?.map(({ seed }) => seed)).toEqual(second?.map(({ seed }) => seed));
    expect(new Set(first?.map(({ seed }) => seed)).size).toBe(first?.length);
    expect(new Set(first?.map(({ arm }) => arm)).size).toBe(2);
  },
);

test("indexes count from 0 for each task and arm, without gaps", async () => {
  const { log, tasks } = await run([{ id: "new" }, ...tasksOf(5, 9)], atRates(0.9, 0.5));
  for (const task of tasks) {
    for (const arm of ["baseline", "candidate"] as const) {
      const indexes = log.filter((trial) => trial.task === task.id && trial.arm === arm).map(({ index }) => index);
      expect(indexes.sort((a, b) => a - b)).toEqual([...Array(task[arm].trials).keys()]);
    }
  }
});

test("seeds repeat from run to run, and follow the seed option", async () => {
  const seeds = async (seed) => (await run(tasksOf(10), () => true, { seed })).log.map((trial) => trial.seed);
  expect(await seeds("a")).toEqual(await seeds("a"));
  expect(new Set([...(await seeds("a")), ...(await seeds("b"))]).size).toBe(20);
});

test("a provider that pushes back gets fewer trials at a time", async () => {
  const agent = ({ phase, attempt, task }) => ({
    outcome: "pass" as const,
    throttled: phase === "screen" && attempt === 0 && task < "t2",
  });
  const { spans } = await onClock(tasksOf(40), agent, () => 1, { concurrency: 8 });
  const startedAt = (time: number) => spans.filter(({ start }) => start === time).length;
  expect(startedAt(0)).toBe(8);
  expect(startedAt(1)).toBeLessThanOrEqual(5);
});

test("a burst of refusals halves the pace once, and successes bring it back", () => {
  const pace = new ConcurrencyLimiter(8);
  for (let refusal = 0; refusal < 8; refusal++) pace.throttled(0, 8);
  expect(pace.limit).toBe(4);
  for (let success = 0; success < 100; success++) pace.succeeded();
  expect(pace.limit).toBe(8);
});

test("a retry waits, and longer each time, up to a minute", async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const waits: number[] = [];
  let endedAt = 0;
  const runTrial = ({ phase, index, attempt }) => {
    if (phase !== "screen" || index > 0) return { outcome: "pass" as const };
    if (attempt > 0) waits.push(performance.now() - endedAt);
    vi.advanceTimersByTime(30_000);
    endedAt = performance.now();
    return { outcome: attempt < 2 ? ("error" as const) : ("pass" as const) };
  };
  await Promise.all([gate({ tasks: tasksOf(1), runTrial, concurrency: 1 }), vi.runAllTimersAsync()]);
  expect(waits.map((wait) => Math.ceil(wait / 2000))).toEqual([1, 2]);
  expect([0, 1, 2, 9].map((retry) => backoffMs(retry, 30_000, false, 0))).toEqual([1500, 3000, 6000, 45_000]);
});

test("progress counts trials and dollars, and ends with nothing left", async () => {
  const seen: Progress[] = [];
  await run(tasksOf(10), () => ({ outcome: "pass", costUsd: 0.5 }), { onProgress: (progress) => seen.push(progress) });
  expect(seen[0]).toEqual({ done: 0, running: 4, waiting: 6, costUsd: null, secondsLeft: null });
  expect(seen.at(-1)).toEqual({ done: 10, running: 0, waiting: 0, costUsd: 5, secondsLeft: 0 });
});

test.each(["runTrial", "onTrial", "signal"])(
  "trouble in %s cuts the trials in flight, waits for them and is rethrown",
  async (source) => {
    const [trouble, stop, ended, logged] = [new Error("no key"), new AbortController(), [] as string[], [] as string[]];
    const runTrial = async ({ task, signal }) => {
      if (task === "t3" && source === "runTrial") throw trouble;
      if (task === "t3" && source === "onTrial") return { outcome: "pass" as const };
      const cut = new Promise((resolve) => signal.addEventListener("abort", resolve));
      if (task === "t3") stop.abort(trouble);
      await cut;
      await setTimeout(2);
      ended.push(task);
      return { outcome: "fail" as const };
    };
    const onTrial = async ({ task }) => (task === "t3" ? Promise.reject(trouble) : logged.push(task));
    // One opening trial per task, so that the first four tasks take the four slots.
    const policy = { drop: 0.95 };
    await expect(gate({ tasks: tasksOf(10), policy, runTrial, onTrial, signal: stop.signal })).rejects.toBe(trouble);
    expect([ended.filter((task) => task !== "t3"), logged]).toEqual([["t0", "t1", "t2"], []]);
  },
);

test("a thousand tasks and many thousand trials reach their verdict", async () => {
  const { statuses, log } = await run(tasksOf(1000), breaks("t777"), { policy: { drop: 0.3 }, concurrency: 16 });
  expect(Object.entries(statuses).filter(([, status]) => status !== "ok")).toEqual([["t777", "regressed"]]);
  expect(log.length).toBeGreaterThan(5000);
});
