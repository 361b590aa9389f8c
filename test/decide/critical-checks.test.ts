import { describe, expect, test } from "vitest";
import { howMany, luck, run, tasksOf } from "../support/gate.ts";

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
      expect(reasons[0]?.text).toBe('`t0` fails the critical check "a", and so does the base.');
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

  const atRate = (baseline: number, candidate: number, only?: string) => (request) =>
    (only && request.task !== only) ||
    luck(request) >= (request.arm === "baseline" ? baseline : candidate) ||
    breach("a");
  const red = (all, agent) => howMany(30, async (seed) => (await run(all, agent, { seed })).verdict !== "pass");

  test("a breach that the base has in another task is compared with its rate", async () => {
    const all = tasksOf(10).map((task) => ({ ...task, critical: true }));
    Object.assign(all[9].stored, { passed: 9, breached: ["a"] });
    expect(await red(all, atRate(0.02, 0.02))).toBeLessThanOrEqual(2);
    const { reasons } = await run(all, atRate(0, 1, "t0"));
    expect(reasons[0]).toMatchObject({ kind: "critical", verdict: "regression", task: "t0", subject: "a" });
  });

  test("a rise in a rate that the base shares blocks, and the same rate does not", async () => {
    expect(await red(tasks(["a"]), atRate(0.1, 0.5, "t0"))).toBeGreaterThanOrEqual(24);
    expect(await red(tasks(["a"]), atRate(0.3, 0.3, "t0"))).toBeLessThanOrEqual(2);
  });

  test("a check that many tasks share adds no trials", async () => {
    const all = tasksOf(200).map((task, at) => ({
      ...task,
      critical: true,
      criticalChecks: at ? ["a"] : ["a", "own"],
    }));
    expect((await run(all, () => true)).log).toHaveLength(202);
  });

  test("a crash is a fail and no breach", async () => {
    expect((await run(tasks(), (request) => !third(request))).verdict).toBe("pass");
  });
});
