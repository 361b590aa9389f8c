import { expect, test } from "vitest";
import { hub } from "./rig/hub.ts";

/** The inputs and the file of an earlier step that ran each task twenty times. */
function results(tasks: string[], broken: string[] = []) {
  const rows = tasks.flatMap((id) => Array(20).fill(`${id},${!broken.includes(id)}`));
  return {
    with: { suite: "evals", results: "results.csv" },
    files: { "results.csv": ["task,passed", ...rows].join("\n") },
  };
}

test("another tool's results are recorded on a push, gated on a pull request, and accepted by the label", async () => {
  const github = await hub();
  const [good, bad] = [results(["x", "y", "z"]), results(["x", "y", "z"], ["y"])];
  const pull = github.openPull({ note: "" });
  expect((await github.run(pull.event(), good)).outputs.verdict).toBe("inconclusive");
  expect((await github.run(github.branchEvent(), good)).exitCode).toBe(0);

  const harmful = await github.run(pull.event(), bad);
  expect([harmful.exitCode, harmful.outputs["regressed-tasks"]]).toEqual([1, '["y"]']);
  expect(pull.headline()).toMatch(/evals.*regressed/);
  pull.label();
  expect((await github.run(pull.event(), bad)).exitCode).toBe(0);
  pull.merge();
  expect((await github.run(github.branchEvent(), bad)).exitCode).toBe(0);
  expect([github.remote.storedRuns().length, github.trials()]).toEqual([2, 0]);
});

test("900 regressions among 1,000 tasks fit GitHub's limits, and one label accepts them all", async () => {
  const github = await hub();
  const tasks = Array.from({ length: 1000 }, (_, index) => `${"a-long-name-".repeat(12)}${index}`);
  const bad = results(tasks, tasks.slice(100));
  await github.run(github.branchEvent(), results(tasks));
  const pull = github.openPull({ note: "" });
  const run = await github.run(pull.event(), bad);

  expect(run.summary.length).toBeGreaterThan(65_536);
  expect(pull.headline()).toMatch(/900 of 1,000 tasks regressed/);
  expect(pull.comments()[0].body).toContain("**regressed**");
  expect([run.errors.split("\n").length, run.warnings]).toEqual([10, ""]);
  pull.label();
  expect((await github.run(pull.event(), bad)).exitCode).toBe(0);
  expect(pull.comments()).toHaveLength(1);
  expect(pull.headline()).toContain("accepted");
});
