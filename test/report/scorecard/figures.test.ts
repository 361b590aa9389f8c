import { XMLParser } from "fast-xml-parser";
import { expect, test } from "vitest";
import { regressed } from "../../../bench/report/synthetic-run.ts";
import { needData } from "../../support/needs.ts";
import { RELIABLE, drawn, failing, redraw, trialsOf } from "./runs.ts";

test("result.json has the promised fields, with pass rates from planned trials and the base from the store", async () => {
  const { result } = await drawn({
    tasks: [
      { id: "a", stored: { ...RELIABLE, tokens: 100 }, status: "regressed" },
      { id: "b", stored: { passed: 4, trials: 5, tokens: 300 } },
    ],
    trials: [
      trialsOf("a", "baseline", "ppp", { tokens: 5, costUsd: 1 }),
      trialsOf("a", "candidate", "Fffff", { tokens: 1000, costUsd: 1 }),
      trialsOf("b", "candidate", "P", { tokens: 3000, costUsd: 3, judgeCostUsd: 0.5 }),
    ],
    reasons: [regressed("a")],
  });
  expect(result).toMatchObject({
    format: 1,
    suite: "sdk",
    verdict: "regression",
    reasons: [{ kind: "task", task: "a", text: "It fell." }],
    arms: {
      baseline: { from: "stored", passRate: 0.9, meanTokens: 200, meanCostUsd: null },
      candidate: { from: "run", passRate: 0.5, meanTokens: 2000, meanCostUsd: 2 },
    },
    spent: { trials: 9, costUsd: 11.5, seconds: 1 },
  });
  expect(result.tasks[0]).toMatchObject({
    id: "a",
    status: "regressed",
    stored: RELIABLE,
    baseline: { passed: 3, trials: 3 },
    candidate: { passed: 0, trials: 5 },
  });
  expect(result.arms.candidate.figures.costPerSuccessUsd.value).toBe(4);
});

test("an unknown figure is never shown as zero, and errors are neither passes nor fails", async () => {
  const { result, summary } = await drawn({
    kind: "run",
    arms: ["plain", "down"],
    tasks: [{ id: "a" }],
    trials: [trialsOf("a", "plain", "PE"), trialsOf("a", "down", "EE")],
  });
  expect(result.verdict).toBeNull();
  expect(result.arms.plain).toMatchObject({ passRate: 1, errorRate: 0.5, meanTokens: null, fallbackRate: null });
  expect(result.arms.down).toMatchObject({ passRate: null, errorRate: 1 });
  expect(result.spent.costUsd).toBeNull();
  expect(summary).toContain("cost unknown");
  expect(summary).not.toMatch(/\$0|\b0%|0\/0|NaN|null|undefined/);
});

test("treatments are compared on the tasks that both have, against the plain one wherever it stands", async () => {
  const { result, summary } = await drawn({
    kind: "run",
    arms: ["with-skill", "plain"],
    tasks: [{ id: "a" }, { id: "b" }, { id: "c" }],
    trials: [
      ...["PPPP", "PFFF", "FFFF"].map((outcomes, i) =>
        trialsOf("abc"[i]!, "with-skill", outcomes, { tokens: 10 ** (i + 1) }),
      ),
      ...["FFFF", "PPFF"].map((outcomes, i) => trialsOf("abc"[i]!, "plain", outcomes, { tokens: 10 ** (i + 1) })),
    ],
  });
  expect(result.comparisons).toMatchObject([
    { arm: "with-skill", against: "plain", lift: { value: 0.375, n: 2 }, shifts: { tokens: { from: 55, to: 55 } } },
  ]);
  expect(summary).toContain("- Better on 1 task: `a` 0/4 → 4/4.\n- Worse on 1 task: `b` 2/4 → 1/4.");
});

test("in JUnit only what blocks is a failure", async () => {
  const { junit } = await drawn({
    tasks: [{ id: "a", status: "regressed" }, { id: "b", status: "unguarded" }, { id: "c" }],
    trials: [
      trialsOf("a", "candidate", "Ff", failing("lint", "no")),
      trialsOf("b", "candidate", "F"),
      trialsOf("c", "candidate", "Fpp"),
    ],
    reasons: [regressed("a")],
  });
  const { testsuite } = new XMLParser({ ignoreAttributes: false, attributeNamePrefix: "" }).parse(junit).testsuites;
  expect(testsuite).toMatchObject({ name: "sdk", tests: "3", failures: "1", errors: "0", skipped: "1" });
  expect(testsuite.testcase[0].failure).toEqual({ type: "task", message: "It fell.", "#text": "lint\nno" });
});

test("tau-bench's airline trials give the published pass^1 to pass^4", async (context) => {
  const { terminal, summary } = await redraw(needData(context, "trials/tau_airline.csv"));
  expect(terminal).toMatch(/gpt-4o +0\.420 +0\.273 +0\.220 +0\.200/);
  expect(summary).toContain("| 0.420 | 0.273 | 0.220 | 0.200 |");
});

test("of five ways to give an agent GitHub, line one says that axi is best, and that its cost is a near tie", async (context) => {
  const { result } = await redraw(needData(context, "trials/axi_github.csv"));
  expect(result.headline).toBe(
    "axi_github: axi is best (100% pass) and among the cheapest ($0.050 per task) of 5 systems",
  );
  expect(result.arms.axi.meanCostUsd * 85).toBeCloseTo(4.26, 2);
  expect(result.arms.cli.passRate).toBeCloseTo(73 / 85);
});

test("a lead that one trial per task cannot prove is not stated as fact", async (context) => {
  const { result } = await redraw(needData(context, "trials/supabase_skills.csv"));
  expect(result.headline).toMatch(/The gap may be chance$/);
});
