import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { regressed } from "../../bench/report/synthetic-run.ts";
import { drawn, runOf, save, trialsOf } from "../report/scorecard/runs.ts";
import { benchgate } from "../support/cli.ts";
import { folder } from "../support/folders.ts";

const BLOCKED = runOf({
  tasks: [{ id: "a", prompt: "hush" }],
  trials: [trialsOf("a", "candidate", "F")],
  reasons: [regressed("a")],
});

test("a run is redrawn in its own folder, and drawing a regression exits 0", async () => {
  const dir = save(BLOCKED);
  const { exitCode, stdout } = await benchgate(dir, ["report", ".", "--out", ".", "--json"]);
  expect([exitCode, JSON.parse(stdout).verdict]).toEqual([0, "regression"]);
  expect(readFileSync(join(dir, "report.html"), "utf8")).toContain("hush");
});

test("a public report and a table's report never go among a run's files", async () => {
  const dir = save(BLOCKED);
  const ending = readFileSync(join(dir, "ending.json"), "utf8");
  const table = join(folder({ "t.csv": "system,task,passed\nx,a,true\n" }), "t.csv");
  expect((await benchgate(dir, ["report", ".", "--out", ".", "--public"])).stdout).toContain(
    "Report: public/report.html",
  );
  expect((await benchgate(dir, ["report", table, "--out", "."])).stdout).toContain("Report: report/report.html");
  expect(readFileSync(join(dir, "ending.json"), "utf8")).toBe(ending);
  for (const name of readdirSync(join(dir, "public"))) {
    expect(readFileSync(join(dir, "public", name), "utf8")).not.toContain("hush");
  }
});

test("a public report hides the names of holdouts, and names that are prompts or paths", async () => {
  const [ids, arms] = [
    ["open", "hush-holdout", "question=hush", "live/hush-4711.json"],
    ["openai:gpt: hush {{question}}", "exec:./hush.sh"],
  ];
  const { html, json, junit, result } = await drawn(
    {
      kind: "table",
      arms,
      tasks: ids.map((id, i) => ({ id, holdout: i === 1 })),
      trials: ids.flatMap((id) => arms.map((arm) => trialsOf(id, arm, "PF"))),
    },
    "--public",
  );
  for (const text of [html, json, junit]) expect(text).not.toContain("hush");
  expect(result.tasks.map(({ id }: { id: string }) => id)).toEqual(["open", "(task 1)", "(task 2)", "(task 3)"]);
  expect(result.arms["(treatment 2)"].passRate).toBe(0.5);
});

test("a path that holds no trials exits 3 and says what was expected", async () => {
  const { exitCode, stderr } = await benchgate(folder(), ["report", "nowhere"]);
  expect([exitCode, stderr]).toEqual([3, expect.stringMatching(/^nowhere .*a run's folder, a table of trials/)]);
});

test("a public report of another run gets a folder of its own, and the same run's is redrawn", async () => {
  const dir = folder({ "a.csv": "task,passed\na,true\n", "b.csv": "task,passed\na,false\n" });
  const places = [];
  for (const table of ["a.csv", "b.csv", "a.csv"]) {
    places.push(/Report: (.*)/.exec((await benchgate(dir, ["report", table, "--public"])).stdout)?.[1]);
  }
  expect(places).toEqual(["public", "public-2", "public"].map((name) => `.benchgate/out/${name}/report.html`));
});
