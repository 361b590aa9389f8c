import { expect, test } from "vitest";
import { benchgate } from "../support/cli.ts";
import { folder } from "../support/folders.ts";

/** Eight trials a side, in which only the first task's score may change. */
function table(tasks: number, passed: boolean, from: number, to: number) {
  const rows = Array.from({ length: tasks * 8 }, (_, row) => {
    const task = row % tasks;
    return `v1,t${task},${passed},${from}\nv2,t${task},${passed},${task === 0 ? to : from}\n`;
  });
  return folder({ "t.csv": `system,task,passed,score\n${rows.join("")}` });
}

test.each([
  [3, false, 0.8, 0.2, "regression", "regressed"],
  [30, false, 0.8, 0.6, "regression", "regressed"],
  [3, true, 1, 0.5, "regression", "regressed"],
  [3, false, 0.8, 0.8, "pass", "ok"],
])(
  "%i tasks, passing: %s, and one's score goes from %f to %f: %s",
  async (tasks, passed, from, to, verdict, status) => {
    const args = ["compare", "t.csv", "--baseline", "v1", "--json"];
    const result = JSON.parse((await benchgate(table(tasks, passed, from, to), args)).stdout);
    expect([result.verdict, result.tasks.find(({ id }) => id === "t0").status]).toEqual([verdict, status]);
  },
);

test("tasks that their scores guard are not recorded as unguarded", async () => {
  const args = ["import", "results", "t.csv", "--system", "v1"];
  const { stdout } = await benchgate(table(3, false, 0.8, 0.8), args);
  expect(stdout).toContain("recorded 3 tasks");
  expect(stdout).not.toContain("cannot detect");
});
