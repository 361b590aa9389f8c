import { type TestContext, expect, test } from "vitest";
import { readTable } from "../../src/lib/input/table/read.ts";
import { needData } from "../support/needs.ts";
import { product, suite, task } from "../support/product.ts";

/** Replays recorded outcomes: trial n of a task ends as the system's nth recorded trial did. */
const AGENT = `cd "$BENCHGATE_SOURCE"
set -- $(cat "outcomes/$(cat system)/$BENCHGATE_TASK")
shift $((BENCHGATE_TRIAL % $#))
echo "$1"`;

async function replay(context: TestContext, base: string, head: string) {
  const { rows } = await readTable(needData(context, "trials/axi_github.csv"), { required: ["system", "task"] });
  const files: Record<string, string> = {};
  for (const { cells } of rows.filter((row) => row.cells.error !== "true")) {
    const file = `outcomes/${cells.system}/${cells.task}`;
    files[file] = `${files[file] ?? ""} ${cells.passed === "true" ? "ok" : "wrong"}`;
  }
  const tasks = [...new Set(rows.map(({ cells }) => cells.task!))].map((id) => task(id));
  const repo = product({ ...files, "agent.sh": AGENT, system: base, "evals/suite.yaml": suite({ tasks }) });
  const commit = repo.commit({ system: head, "README.md": "Changed" });
  return { exitCode: (await repo.gate("--head", commit)).exitCode, result: repo.result() };
}

test("going from axi to cli is blocked for the two tasks that really broke", async (context) => {
  const { exitCode, result } = await replay(context, "axi", "cli");
  const regressed = result.tasks.filter(({ status }: never) => status === "regressed").map(({ id }: never) => id);
  expect([exitCode, regressed]).toEqual([1, ["list_labels", "weekly_catchup"]]);
});

test("staying on cli passes, though some of its tasks fail", async (context) => {
  const { exitCode, result } = await replay(context, "cli", "cli");
  expect([exitCode, result.verdict]).toEqual([0, "pass"]);
  expect(result.arms.candidate.passRate).toBeLessThan(1);
});
