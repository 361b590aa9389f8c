import { expect, test } from "vitest";
import { hub } from "./rig/hub.ts";

test("the label accepts what was shown when it was set, and nothing that breaks later", async () => {
  const github = await hub();
  const pull = github.openPull({ broken: "count\n" });
  const first = pull.event();
  await github.run(first);
  pull.label("alex");
  // A re-run carries the first event, which has no label.
  const accepted = await github.run(first, { attempt: 2 });
  expect([accepted.exitCode, accepted.outputs.verdict, accepted.outputs.regressions]).toEqual([0, "pass", "0"]);
  expect(pull.headline()).toMatch(/accepted by `alex`/);
  expect(pull.comments()[0].body).toMatch(/^(?=.*count).*accepted/im);
  expect(accepted.result().verdict).toBe("pass");

  pull.push({ broken: "count\nsort\n" });
  for (const _again of [1, 2]) {
    const more = await github.run(pull.event());
    expect([more.exitCode, more.outputs["regressed-tasks"]]).toEqual([1, '["sort"]']);
  }

  pull.unlabel();
  pull.label();
  expect((await github.run(pull.event())).exitCode).toBe(0);
  pull.unlabel();
  expect((await github.run(pull.event())).outputs.regressions).toBe("2");
});

test("a label that was set before anything was shown accepts nothing", async () => {
  const github = await hub();
  const pull = github.openPull({ broken: "count\n" });
  pull.label();
  await github.run(pull.event());

  expect((await github.run(pull.event())).exitCode).toBe(1);
  expect(pull.comments()[0].body).toMatch(/remove.*again/i);
});

test("an acceptance carries through the merge queue, and into the next record even where one was missed", async () => {
  const github = await hub();
  await github.run(github.branchEvent());
  const pull = github.openPull({ broken: "count\n" });
  const dropped = await github.run(pull.queueEvent());
  expect(dropped.exitCode).toBe(1);
  expect(pull.headline()).toContain("regressed");

  pull.label("alex");
  await github.run(pull.event());
  github.remote.commit("main", { other: "merged meanwhile" });
  const queued = await github.run(pull.queueEvent());
  expect([queued.exitCode, queued.outputs.verdict]).toEqual([0, "pass"]);
  expect(github.remote.storedRuns()).toHaveLength(1);

  pull.merge();
  github.remote.commit("main", { broken: "count\nsort\n" });
  const recorded = await github.run(github.branchEvent());
  expect([recorded.exitCode, recorded.outputs["regressed-tasks"]]).toEqual([1, '["sort"]']);
  expect(recorded.summary).toMatch(/`count` was accepted/);
});

test("accepting a build that fails outlasts others' merges, and lapses with the next push", async () => {
  const github = await hub({ treatment: { build: "test ! -e unbuildable" } });
  const pull = github.openPull({ unbuildable: "" });
  expect((await github.run(pull.event())).exitCode).toBe(1);
  pull.label();
  github.remote.commit("main", { other: "merged meanwhile" });
  expect((await github.run(pull.event())).exitCode).toBe(0);
  pull.push({ more: "" });
  expect((await github.run(pull.event())).exitCode).toBe(1);
});

test("a broken base can be accepted, so that its repair merges, but an outage cannot", async () => {
  const github = await hub({
    treatment: { build: "test ! -e unbuildable" },
    suite: { run: { sandbox: "off", retries: 0 } },
    files: { unbuildable: "" },
  });
  const repair = github.openPull({ unbuildable: null });
  expect((await github.run(repair.event())).outputs.verdict).toBe("inconclusive");
  repair.label();
  expect((await github.run(repair.event())).exitCode).toBe(0);

  repair.merge();
  github.setWorld("exit 75");
  const next = github.openPull({ note: "" });
  await github.run(next.event());
  next.label();
  expect((await github.run(next.event())).exitCode).toBe(2);
});

test("with comment: never, the label accepts what the job summary showed", async () => {
  const github = await hub();
  const pull = github.openPull({ broken: "count\n" });
  const run = () => github.run(pull.event(), { with: { comment: "never", cache: "true" } });
  expect((await run()).exitCode).toBe(1);
  pull.label();

  expect((await run()).exitCode).toBe(0);
  expect(pull.comments()).toEqual([]);
});

test("an accepted broad drop lapses with the next push, and once merged is the new baseline", async () => {
  const github = await hub({ tasks: ["1", "2", "3", "4", "5", "6", "7", "8"] });
  await github.run(github.branchEvent());
  github.setWorld(
    `[ ! -e "$BENCHGATE_SOURCE/worse" ] || [ $(((BENCHGATE_TASK + BENCHGATE_TRIAL) % 2)) = 0 ] || { echo wrong; exit; }`,
  );
  const pull = github.openPull({ worse: "" });
  const kinds = (run) => run.result().reasons.map(({ kind }) => kind);
  expect(kinds(await github.run(pull.event()))).toContain("suite");
  pull.label();
  expect((await github.run(pull.queueEvent())).exitCode).toBe(0);

  pull.push({ worse: "still" });
  expect((await github.run(pull.event())).exitCode).toBe(1);
  pull.unlabel();
  pull.label("alex");
  pull.merge();
  const recorded = await github.run(github.branchEvent());
  expect([recorded.exitCode, github.remote.storedRuns().length]).toEqual([0, 2]);

  // The acceptance is used up: a fall on the same commit is drift.
  github.setWorld("echo wrong; exit");
  await github.run(github.branchEvent("schedule"));
  expect(github.remote.git("grep", "-l", "alex", "benchgate-data").split("\n")).toHaveLength(1);
});
