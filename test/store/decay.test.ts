import { expect, test } from "vitest";
import { alertsOf } from "../../src/store/alerts.ts";
import { recorded, tasksAt } from "../support/store.ts";

const suiteAt = (rate: number, count = 20) => tasksAt(...Array.from({ length: count }, () => rate));
const UNCHANGED = { arm: { fingerprint: "same" } };

function decayed(merge = {}) {
  const branch = recorded(suiteAt(0.95), 20);
  for (let step = 1; step <= 20; step++) branch.record(suiteAt(0.95 - step / 100), merge);
  return branch;
}

test("a point lost with each merge is flagged, and stays flagged once the fall has stopped", () => {
  const branch = decayed();
  expect(alertsOf(branch.baseline)).toEqual([expect.stringMatching(/^Slow decay on main: .* no single change/)]);
  for (let step = 0; step < 30; step++) expect(branch.record(suiteAt(0.75)).run.decay?.drift).toBe(false);
});

test("a fall from a peak is flagged though the suite is no worse than it began", () => {
  const branch = recorded(suiteAt(0.7), 40);
  for (let step = 0; step < 20; step++) branch.record(suiteAt(0.95));
  for (let step = 1; step <= 20; step++) branch.record(suiteAt(0.95 - step / 100));
  expect(branch.baseline.decay?.best.passRate).toBeGreaterThan(0.9);
});

test("accepting everything, or choosing another model, sets a new level", () => {
  expect(decayed().record(suiteAt(0.75), { acceptAll: true }).run.decay).toBeNull();
  expect(decayed().record(suiteAt(0.75), { arm: { model: "cheaper" } }).run.decay).toBeNull();
});

test("hard new tasks, broken ones and accepted ones are not decay", () => {
  const branch = recorded(suiteAt(1, 10), 20);
  const tasks = [...tasksAt(0, 0, 0, 0), ...suiteAt(1, 10).slice(4), ...suiteAt(0).slice(10)];
  branch.record(tasks, { accept: ["t0", "t1"] });
  for (let step = 0; step < 20; step++) expect(branch.record(tasks).run.decay).toBeNull();
  expect([...branch.baseline.broken.keys()]).toEqual(["t2", "t3"]);
});

test("a broad fall in an unchanged repository is drift, which outlasts a commit and ends on recovery", () => {
  const branch = recorded([], 0);
  const drifts = (rate: number, times: number, merge = UNCHANGED) =>
    Array.from({ length: times }, () => branch.record(suiteAt(rate), merge))
      .at(-1)!
      .decision.reasons.some(({ kind, task }) => kind === "drift" && task === undefined);
  expect(drifts(0.95, 20)).toBe(false);
  expect(drifts(0.7, 6)).toBe(true);
  expect(drifts(0.7, 1, { arm: { fingerprint: "next" } })).toBe(true);
  expect(drifts(0.95, 6, { arm: { fingerprint: "next" } })).toBe(false);
});
