import { describe, expect, test } from "vitest";
import { acceptNamed } from "../../src/decide/accept.ts";
import { breaks, luck, run, tasksOf } from "../support/gate.ts";

const NONE = { passed: 0, trials: 0 };
const withFirst = (stored: object, more = {}) => [{ id: "t0", stored, ...more } as never, ...tasksOf(10).slice(1)];
const onBase = (log, task = "t0") => log.filter((trial) => trial.arm === "baseline" && trial.task === task).length;

describe("stored trials of other code", () => {
  const low = { passed: 0, trials: 5, onBase: NONE };

  test.for([NONE, { passed: 1, trials: 1 }, { passed: 0, trials: 5 }])(
    "a low rate excuses no failure where this base has %j",
    async (own) => {
      expect((await run(withFirst({ ...low, onBase: own }), breaks("t0"))).statuses.t0).toBe("regressed");
    },
  );

  test("the base runs twice where it still fails, once where that is stored for it, and not at all where the candidate passes", async () => {
    const still = await run(withFirst(low), ({ task }) => task !== "t0");
    const known = await run(withFirst({ ...low, onBase: { passed: 0, trials: 1 } }), ({ task }) => task !== "t0");
    const passing = await run(withFirst(low), () => true);
    expect([still, known, passing].map(({ verdict, log }) => `${verdict} ${onBase(log)}`)).toEqual([
      "pass 2",
      "pass 1",
      "pass 0",
    ]);
  });

  test("their breach excuses nothing, and makes the search on the base longer", async () => {
    const tasks = withFirst({ passed: 9, trials: 10, breached: ["a"], onBase: NONE }, { critical: true });
    const breachAt = (onBaseAt: number) => (request) =>
      request.task !== "t0" ||
      request.index !== (request.arm === "baseline" ? onBaseAt : 2) || { outcome: "fail" as const, breached: ["a"] };
    expect((await run(tasks, breachAt(-1))).kinds).toEqual(["critical"]);
    const shared = await run(tasks, breachAt(7));
    expect(shared.verdict).toBe("pass");
    expect(onBase(shared.log)).toBeGreaterThanOrEqual(9);
  });

  test("their high cost does not hide a rise", async () => {
    const tasks = tasksOf(10, 10, { costUsd: 5, onBase: NONE });
    const agent = ({ arm }) => ({ outcome: "pass" as const, costUsd: arm === "baseline" ? 1 : 5 });
    expect((await run(tasks, agent, { policy: { maxIncrease: { costUsd: "25%" } } })).kinds).toEqual(["efficiency"]);
  });

  test("their rate under a floor does not hide a fall through it", async () => {
    const agent = (request) => request.arm === "baseline" || luck(request) < 0.7;
    const policy = { floors: [{ passRate: 0.95 }] };
    expect((await run(tasksOf(20, 7, { onBase: NONE }), agent, { policy })).kinds).toContain("floor");
  });

  test.for([
    [low, 0, ["base"]],
    [{ passed: 2, trials: 10, onBase: NONE }, 1, ["base"]],
    [{ passed: 6, trials: 10, onBase: NONE }, 0, ["base"]],
    [{ passed: 6, trials: 10, onBase: { passed: 5, trials: 5 } }, 0, ["base"]],
    [{ passed: 6, trials: 10, onBase: NONE }, 3, []],
    [{ passed: 2, trials: 10, onBase: { passed: 0, trials: 3 } }, 0, []],
    [{ passed: 9, trials: 10, onBase: NONE }, 0, ["task"]],
  ] as const)("without confirming, %j and %i passes of 5 give the reasons %j", async ([stored, passes, kinds]) => {
    const agent = ({ task, index }) => task !== "t0" || index < passes;
    expect((await run(withFirst(stored), agent, { policy: { confirm: false } })).kinds).toEqual(kinds);
  });
});

describe("pairs that show no difference", () => {
  const alone = ({ task, arm }) => task !== "t0" || arm === "baseline";

  test.for([
    ["passes only beside the base", () => true],
    ["takes the base down with it", () => false],
    ["wins or loses a race for both", ({ seed }) => seed % 2 === 0],
  ] as const)("a task that fails alone and %s does not pass", async ([, inPair]) => {
    const agent = (request) =>
      request.task === "t0" && request.phase === "confirm" ? inPair(request) : alone(request);
    const { verdict, kinds, statuses, decision } = await run(tasksOf(10), agent);
    expect([verdict, kinds, statuses.t0]).toEqual(["inconclusive", ["contradiction"], "undecided"]);
    expect(acceptNamed(decision, ["t0"], "me").verdict).toBe("pass");
  });

  test("a base that only times out has not drifted", async () => {
    const hang = { outcome: "fail" as const, cause: "the agent timed out after 3s" };
    const { verdict, reasons } = await run(
      tasksOf(10),
      ({ task, phase }) => task !== "t0" || (phase !== "screen" && hang),
    );
    expect(verdict).toBe("inconclusive");
    expect(reasons[0]?.text).toContain("every trial of the base stopped before its checks (the agent timed out");
  });

  test("a task that crashes alike in both arms has", async () => {
    const crash = { outcome: "fail" as const, cause: "the agent exited with code 1" };
    expect((await run(tasksOf(10), ({ task }) => task !== "t0" || crash)).statuses.t0).toBe("drifted");
  });
});

test("a suite in which eight tasks of ten never pass is not green", async () => {
  const tasks = tasksOf(10).map(({ id }) => ({ id }));
  expect((await run(tasks, ({ task }) => task < "t2")).kinds).toEqual(["base"]);
});

describe.for([
  ["stored", tasksOf(10)],
  ["unrecorded", tasksOf(10).map(({ id }) => ({ id }))],
] as const)("a %s task whose trials all end in an error", ([, tasks]) => {
  const erring =
    (...arms: string[]) =>
    (request) =>
      request.task !== "t0" || !arms.includes(request.arm) || "error";

  test.for([0, 2])("in the candidate alone is a regression, with %i retries", async (retries) => {
    const { verdict, reasons, decision } = await run([...tasks], erring("candidate"), { retries });
    expect([verdict, reasons.length]).toEqual(["regression", 1]);
    expect(reasons[0]?.text).toContain("`t0`");
    expect(acceptNamed(decision, ["errors"], "me").verdict).toBe("pass");
  });

  test("in both arms never passes, even if accepted", async () => {
    const { decision } = await run([...tasks], erring("baseline", "candidate"));
    expect(acceptNamed(decision, ["all"], "me").verdict).toBe("inconclusive");
  });

  test("in the base alone does not lock out its repair", async () => {
    const { decision } = await run([...tasks], erring("baseline"));
    expect(acceptNamed(decision, ["base"], "me").verdict).toBe("pass");
  });
});
