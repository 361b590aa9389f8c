import { expect, test } from "vitest";
import { product, suite, tasks } from "../support/product.ts";

test("plan names the unguarded tasks, prices a run from the stored baseline, and runs no trial", async () => {
  const agent = `echo '{"costUsd": 0.5}' > "$BENCHGATE_REPORT"; [ "$BENCHGATE_TASK" = d ] || echo ok`;
  const repo = product({ "agent.sh": agent });
  await repo.run("record", "evals");
  const more = tasks("a", "b", "c", "d", "added");
  repo.write({ "agent.sh": "exit 75", "evals/suite.yaml": suite({ tasks: more, gate: { budget: { trials: 20 } } }) });

  const plan = JSON.parse((await repo.run("plan", "evals", "--json")).stdout);
  expect(plan.tasks).toEqual({ guarded: ["a", "b", "c"], unguarded: ["d"], unrecorded: ["added"] });
  const { trials, costUsd } = plan.changes.harmless.expected;
  expect(costUsd).toBeCloseTo(trials / 2);
  expect(plan.changes.broad.overBudget).toBeGreaterThan(0.5);
  expect(plan.advice.map(({ kind }) => kind)).toEqual(expect.arrayContaining(["budget", "record", "unguarded"]));

  const { exitCode, stdout } = await repo.run("plan", "evals");
  expect(exitCode).toBe(0);
  expect(stdout).toContain("shop: 3 of 5 tasks guarded");
  expect(stdout).toMatch(/is harmless .*\$\d/);
});

test("with nothing stored, plan says that it guesses and that cost is unknown", async () => {
  const repo = product();
  expect((await repo.run("plan", "evals")).stdout).toContain("no stored baseline, so this is a guess");
  const plan = JSON.parse((await repo.run("plan", "evals", "--json")).stdout);
  expect([plan.advice[0].kind, plan.changes.harmless.expected.costUsd]).toEqual(["record", null]);
});
