import { expect, test } from "vitest";
import { type World, simulate } from "../../bench/bisect/worlds.ts";
import type { Marks, Subset } from "../../src/decide/bisect/model.ts";
import { search } from "../../src/decide/bisect/search.ts";
import { mean } from "../../src/decide/stats/sums.ts";

async function rates(world: World, runs: number) {
  const all = await Promise.all(Array.from({ length: runs }, (_, run) => simulate(world, 500_000 + run)));
  const of = (key: "right" | "wrong" | "trials") => mean(all.map((each) => Number(each[key])))!;
  return { right: of("right"), wrong: of("wrong"), trials: of("trials") };
}

/** Eight hunks in two files, and a task with no luck in it. */
function certain(marks: (subset: Subset) => Marks, builds: (subset: Subset) => boolean = () => true, most = 100) {
  let trials = 0;
  return search(["a", "a", "a", "a", "b", "b", "b", "b"], {
    builds: async (subset) => builds(subset),
    run: async (subset, count) => Array.from({ length: count }, () => (trials++, marks(subset))),
    isOver: () => trials >= most,
  });
}

test("one bad hunk among 16 is named at least 90% of the time, a wrong one at most 3%, in 20 trials", async () => {
  const { right, wrong, trials } = await rates({}, 100);
  expect(right).toBeGreaterThanOrEqual(0.9);
  expect(wrong).toBeLessThanOrEqual(0.03);
  expect(trials).toBeLessThanOrEqual(20);
});

test.for<[string, World]>([
  ["two hunks that are only bad together", { causes: 2 }],
  ["two hunks that are each bad", { causes: 2, either: true }],
  ["hunks that do not build alone", { needs: 4 }],
  ["hunks that crash alone", { needs: 2, unmet: "fails every trial" }],
  ["300 hunks", { hunks: 300 }],
  ["no regression", { causes: 0 }],
])("it is right with %s", async ([, world]) => {
  const { right, wrong } = await rates(world, 10);
  expect(right).toBeGreaterThanOrEqual(0.9);
  expect(wrong).toBe(0);
});

test.for([2, 3, 4])("a change of only %i hunks gets an answer too", async (hunks) => {
  for (const world of [{}, { seen: 1 }, { causes: 2 }, { causes: 2, either: true }]) {
    expect(await rates({ ...world, hunks, rates: [1, 0] }, 3)).toMatchObject({ right: 1 });
  }
});

test("a cause is tried alone, and taken out of the change, before it is named", async () => {
  const { cause, observations } = await certain((subset) => [!subset.includes(5)]);
  const tried = observations.filter(({ trials }) => trials.length > 0).map(({ subset }) => subset.join(""));
  expect(cause).toEqual([5]);
  expect(tried).toEqual(expect.arrayContaining(["5", "0123467", "01234567"]));
});

test("a task that never passed is followed by the check that it lost", async () => {
  const found = await certain((subset) => [false, true, false, !subset.includes(2)]);
  expect(found).toMatchObject({ result: "one", cause: [2], measure: 3 });
});

test("a task that fails on the base too has no cause", async () => {
  expect(await certain(() => [false])).toMatchObject({ result: "none", cause: [] });
});

test("two hunks that only build together share the suspicion, and neither is named", async () => {
  const found = await certain(
    (subset) => [!subset.includes(1)],
    (subset) => subset.includes(1) === subset.includes(6),
  );
  expect(found).toMatchObject({ result: "open", cause: [] });
  expect(found.suspicion.map((each) => each.toFixed(1)).join(" ")).toBe("0.0 0.5 0.0 0.0 0.0 0.0 0.5 0.0");
});

test("a search that the budget ends names nothing", async () => {
  const found = await certain((subset) => [!subset.includes(5)], undefined, 4);
  expect(found).toMatchObject({ result: "open", cause: [], confidence: null });
});
