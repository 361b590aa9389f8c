import { expect, test } from "vitest";
import { passesOf } from "../../bench/calibration/worlds.ts";
import { decideFixed } from "../../src/decide/fixed-sample.ts";
import { policySchema } from "../../src/decide/policy.ts";
import { seededRandom } from "../../src/decide/stats/random.ts";

const counts = (text: string) => ({ passed: Number(text.split("/")[0]), trials: Number(text.split("/")[1]) });
const task = (id: string, from: string, to: string, more: any = {}) => ({
  ...more,
  id,
  baseline: { ...counts(from), ...more.baseline },
  candidate: { ...counts(to), ...more.candidate },
});
const many = (count: number, from: string, to: string, more = {}) =>
  Array.from({ length: count }, (_, index) => task(`t${index}`, from, to, more));
const decide = (tasks, policy = {}) => {
  const { verdict, reasons, tasks: decided } = decideFixed(tasks, policySchema.parse(policy));
  const kinds = reasons.filter((reason) => reason.verdict !== "pass").map((reason) => reason.kind);
  return { verdict, kinds, last: decided.at(-1), text: reasons.map((reason) => reason.text).join("\n") };
};

test("one broken task among a hundred steady ones blocks, which Bonferroni's correction would miss", () => {
  const decision = decide([...many(100, "5/5", "5/5"), task("broken", "5/5", "0/5")]);
  expect(decision).toMatchObject({ verdict: "regression", kinds: ["task"], last: { status: "regressed" } });
  expect(decision.text).toContain("from 5 of 5 to 0 of 5");
});

test("a fall that is not proof passes as a suspect, and the verdict says that it cannot tell drift", () => {
  const decision = decide([...many(9, "5/5", "5/5"), task("shaky", "5/5", "3/5")]);
  expect(decision).toMatchObject({ verdict: "pass", last: { status: "suspect", guarded: true } });
  expect(decision.text).toContain("cannot tell a regression from drift");
});

test("a small fall in every task blocks for the suite", () => {
  expect(decide(many(20, "4/5", "3/5"))).toMatchObject({ verdict: "regression", kinds: ["suite"] });
});

test.each([
  ["too few trials for any outcome to block", many(5, "1/1", "1/1"), "power"],
  ["no baseline", many(9, "0/0", "5/5"), "base"],
  ["hardly a pass in either arm", many(9, "0/5", "0/5"), "base"],
  ["a task that the candidate lacks", [...many(9, "5/5", "5/5"), task("gone", "5/5", "0/0")], "missing"],
  [
    "a task lost to errors",
    [...many(9, "5/5", "5/5"), task("x", "5/5", "2/2", { errors: { baseline: 0, candidate: 3 } })],
    "errors",
  ],
])("%s is inconclusive", (_, tasks, kind) => {
  expect(decide(tasks)).toMatchObject({ verdict: "inconclusive", kinds: [kind] });
});

test("one trial per task guards no task, but six such tasks guard the suite", () => {
  expect(decide(many(6, "1/1", "1/1"))).toMatchObject({
    verdict: "pass",
    last: { status: "unguarded", guarded: false },
  });
  expect(decide(many(6, "1/1", "0/1")).verdict).toBe("regression");
});

test("the repair of a base on which everything fails passes", () => {
  expect(decide(many(3, "0/5", "5/5"))).toMatchObject({ verdict: "pass", last: { status: "improved" } });
});

test("a new breach blocks, and one that the base shares does not", () => {
  const breach = (baseline) => [
    ...many(9, "5/5", "5/5"),
    task("x", "4/5", "4/5", { baseline, candidate: { breached: ["safe"] } }),
  ];
  expect(decide(breach({})).kinds).toEqual(["critical"]);
  expect(decide(breach({ breached: ["safe"] })).verdict).toBe("pass");
});

test("a floor blocks only where the base meets it", () => {
  const policy = { floors: [{ tag: "api", passRate: 0.9 }] };
  expect(decide(many(10, "5/5", "3/5", { tags: ["api"] }), policy).kinds).toContain("floor");
  expect(decide(many(10, "3/5", "3/5", { tags: ["api"] }), policy).kinds).toEqual([]);
  expect(decide(many(10, "5/5", "3/5"), policy).kinds).toEqual(["suite"]);
});

test("cost blocks past its limit, passes within it, and is never taken as zero", () => {
  const costing = (costUsd) =>
    decide(many(10, "5/5", "5/5", { baseline: { costUsd: 1 }, candidate: { costUsd } }), {
      maxIncrease: { costUsd: "25%" },
    });
  expect([1.6, 1.2, null].map((cost) => costing(cost).verdict)).toEqual(["regression", "pass", "inconclusive"]);
  expect(costing(null).text).toContain("could not be checked");
});

test("with floors and limits on, a change that does nothing is blocked less often than alpha", () => {
  const random = seededRandom(4);
  const arm = (rate: number) => ({
    passed: passesOf(rate, 8, random),
    trials: 8,
    costUsd: 0.7 + 0.6 * random(),
    friction: Math.floor(random() * 3) / 8,
  });
  const policy = { floors: [{ passRate: 0.5 }], maxIncrease: { costUsd: 0, friction: 0 } };
  const verdicts = Array.from({ length: 1000 }, () => {
    const rates = Array.from({ length: 12 }, random);
    return decide(
      rates.map((rate, id) => ({ id: String(id), baseline: arm(rate), candidate: arm(rate) })),
      policy,
    ).verdict;
  });
  expect(verdicts.filter((verdict) => verdict === "regression").length).toBeLessThan(50);
});
