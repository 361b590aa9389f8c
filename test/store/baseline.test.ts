import { expect, test } from "vitest";
import { SimulatedBranch } from "../../bench/store/branch.ts";
import { seededRandom } from "../../src/decide/stats/random.ts";
import { readStored } from "../../src/store/read.ts";
import { T0, recorded, storeOf, tasksAt } from "../support/store.ts";

const baselineIn = (dir: string, choice = {}) => readStored({ dir, suite: "sdk", ...choice });

/** Two records that began from the same runs, the second of a newer commit. Neither sees the other. */
function race(older: Parameters<SimulatedBranch["record"]>, newer: Parameters<SimulatedBranch["record"]>) {
  const branch = recorded(tasksAt(1, 1, 1), 6);
  branch.record(...older);
  const unseen = branch.runs.pop()!;
  branch.record(...newer);
  return baselineIn(storeOf([...branch.runs, unseen]));
}

test("the window holds a task's last ten trials, under its own fingerprint and treatment alone", () => {
  const { of } = baselineIn(storeOf(recorded(tasksAt(1), 30).runs));
  expect(of("current", T0)).toMatchObject({ passed: 10, trials: 10 });
  expect(of("current", { ...T0, fingerprint: "edited" })).toBeUndefined();
  expect(of("other", T0)).toBeUndefined();
});

test("figures are means over the window's trials, and an unknown one stays unknown", () => {
  const branch = recorded([{ ...T0, rate: 1, report: { costUsd: 1, uncachedCostUsd: 2, breached: ["no deletes"] } }]);
  branch.record([{ ...T0, rate: 1, report: { costUsd: 7, tokens: 50 } }]);
  expect(baselineIn(storeOf(branch.runs)).of("current", T0)).toMatchObject({
    costUsd: 2,
    uncachedCostUsd: 2,
    tokens: 50,
    steps: null,
    breached: ["no deletes"],
  });
});

test("an older run that found a break and lands last does not override the commit that fixed it", () => {
  const { of, alerts } = race([tasksAt(0, 1, 1)], [tasksAt(1, 1, 1)]);
  expect(of("current", T0)).toMatchObject({ passed: 11, trials: 11 });
  expect(alerts).toEqual([]);
});

test("an older run that passed and lands last does not hide a newer break", () => {
  const { of, alerts } = race([tasksAt(1, 1, 1)], [tasksAt(0, 1, 1)]);
  expect(of("current", T0)).toMatchObject({ passed: 0, trials: 5 });
  expect(alerts).toEqual([expect.stringContaining("`t0` has been broken on main")]);
});

test("an acceptance holds even where the next merge's run found the break first", () => {
  expect(race([tasksAt(0, 1, 1), { accept: ["t0"] }], [tasksAt(0, 1, 1)]).alerts).toEqual([]);
});

test("an old acceptance does not excuse a later break", () => {
  const branch = recorded(tasksAt(1, 1, 1));
  branch.record(tasksAt(1, 1, 1), { accept: ["t0"] });
  branch.record(tasksAt(0, 1, 1));
  expect(baselineIn(storeOf(branch.runs)).alerts).toHaveLength(1);
});

test("a break outlasts the window and an edit of the task", () => {
  const branch = recorded(tasksAt(1, 1, 1));
  for (let merge = 0; merge < 50; merge++) branch.record(tasksAt(0, 1, 1));
  const { decision } = branch.record(tasksAt(0, 1, 1).with(0, { id: "t0", rate: 0, fingerprint: "edited" }));
  expect(decision.verdict).toBe("regression");
  expect(baselineIn(storeOf(branch.runs)).alerts).toEqual([expect.stringContaining("It passed 5 of 5 before")]);
});

test("a branch with no runs borrows from its nearest ancestor, then from main, then from the last recorded", () => {
  const runsOn = (branch: string, times = 1) => recorded(tasksAt(1), times, { branch }).runs;
  const dir = storeOf([...runsOn("develop", 3), ...runsOn("release"), ...runsOn("Release")]);
  const used = (choice: object) => baselineIn(dir, choice).latest?.branch;
  expect(used({ branch: "Release" })).toBe("Release");
  expect(used({ branch: "top", ancestors: ["middle", "release", "develop"] })).toBe("release");
  expect(used({ branch: "top" })).toBe("develop");
  storeOf(runsOn("main"), dir);
  expect(used({ branch: "top" })).toBe("main");
  expect(baselineIn(dir, { branch: "top" }).warnings).toEqual(["top has no stored baseline, so that of main is used."]);
});

test("trials that a surprise called for stay out of the window", () => {
  const branch = new SimulatedBranch(seededRandom(5));
  const entries = Array.from({ length: 60 }, () => branch.record(tasksAt(0.8, 0.8, 0.2, 0.2)).run)
    .flatMap(({ id, arm }) => arm.tasks.filter(({ since }) => since !== id))
    .filter(({ extra }) => extra.trials > 0);
  expect(entries.length).toBeGreaterThan(20);
  expect(entries.map(({ kept }) => kept)).toEqual(entries.map(({ planned }) => planned));
});

test("only trials of the same code, agent and release, and not those of drift, speak for a gate's base", () => {
  const arm = { fingerprint: "base", agent: "codex", agentVersion: "1" };
  const branch = new SimulatedBranch(seededRandom(1));
  branch.record(tasksAt(1, 1, 1), { arm });
  const onBase = (baseline: string, agentVersion: string | null, agent = "codex") => {
    const arms = { baseline, candidate: "head", agent: { agent, model: null, agentVersion } };
    return baselineIn(storeOf(branch.runs), { arms }).of("current", T0)?.onBase?.trials;
  };
  expect([onBase("base", "1"), onBase("later", "1"), onBase("base", "2")]).toEqual([5, 0, 0]);
  expect([onBase("base", null), onBase("base", null, "command")]).toEqual([5, 0]);
  branch.record(tasksAt(0, 1, 1), { arm });
  expect(onBase("base", "1")).toBe(0);
});
