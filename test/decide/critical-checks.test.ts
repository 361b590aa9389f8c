import { describe, expect, test } from "vitest";
import { run, tasksOf } from "../support/gate.ts";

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
