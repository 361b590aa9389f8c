import { expect, test } from "vitest";
import { hub } from "./rig/hub.ts";

const TASKS = ["a", "b", "c", "d", "e", "f"];
const MERGE = { with: { mode: "merge" } };
const shard = (share: string) => ({ with: { shard: share } });
const statuses = (run) => run.result().tasks.map(({ id, status }) => [id, status]);

test("shards and their merging job give one job's verdict in one comment, and a missing shard does not pass", async () => {
  const github = await hub({ tasks: TASKS });
  await github.run(github.branchEvent());
  const pull = github.openPull({ broken: "c\n" });
  const job = pull.event();
  const start = github.trials();
  const alone = await github.run(job, { with: { comment: "never" } });
  const [expected, cost] = [statuses(alone), github.trials() - start];

  for (const share of ["1/4", "2/4", "4/4"]) expect((await github.run(job, shard(share))).exitCode).toBe(0);
  expect(pull.comments()).toEqual([]);
  const early = await github.run(job, MERGE);
  expect([early.exitCode, early.outputs.verdict]).toEqual([2, "inconclusive"]);
  expect(early.summary).toContain("3/4");

  // Re-running the failed jobs keeps the other shards' artifacts.
  await github.run(job, { ...shard("3/4"), attempt: 2 });
  const merged = await github.run(job, { ...MERGE, attempt: 2 });
  expect([merged.exitCode, statuses(merged)]).toEqual([1, expected]);
  expect(github.trials() - start).toBe(2 * cost);
  expect(pull.headlines()).toEqual([expect.stringContaining("regressed")]);
});

test("on a push the shards do nothing and the merging job records", async () => {
  const github = await hub();
  const job = github.branchEvent();
  expect((await github.run(job, shard("1/2"))).outputs.verdict).toBe("skipped");
  expect(github.trials()).toBe(0);
  await github.run(job, MERGE);
  expect(github.remote.storedRuns()).toHaveLength(1);
});

test("a shard is refused before it spends where there are no artifacts to hand its log on", async () => {
  const github = await hub();
  const env = { GITHUB_SERVER_URL: github.api.origin };
  const run = await github.run(github.openPull({ note: "" }).event(), { ...shard("1/2"), env });

  expect([run.exitCode, github.trials()]).toEqual([3, 0]);
  expect(run.errors).toContain("artifact service");
});
