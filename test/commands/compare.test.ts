import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { PROMPTFOO, evalEntries, inspectSample, promptfooOutput } from "../results/importers/samples.ts";
import { benchgate, repository } from "../support/cli.ts";
import { folder } from "../support/folders.ts";
import { needData } from "../support/needs.ts";
import { product, suite, task } from "../support/product.ts";
import { zip } from "../support/zip.ts";

async function compare(dir: string, ...args: string[]) {
  const { exitCode, stdout, stderr } = await benchgate(dir, ["compare", ...args, "--json"]);
  expect(stderr).toBe("");
  const result = JSON.parse(stdout);
  const having = (wanted: string) => result.tasks.filter(({ status }) => status === wanted).map(({ id }) => id);
  return { exitCode, result, having };
}

const summaryIn = (dir: string) => readFileSync(join(dir, ".benchgate/out/summary.md"), "utf8");

test("on public results, it names the two tasks that broke and leaves 3 of 5 unproven", async (context) => {
  const [dir, file] = [folder(), needData(context, "trials/axi_github.csv")];
  const { exitCode, result, having } = await compare(dir, file, "--baseline", "axi", "--candidate", "cli");
  expect([exitCode, having("regressed"), having("suspect")]).toEqual([
    1,
    ["list_labels", "weekly_catchup"],
    ["bug_triage_search"],
  ]);
  expect(result.arms.baseline.passRate).toBe(1);
  expect(result.arms.candidate.passRate).toBeCloseTo(73 / 85);
  expect([result.arms.baseline, result.arms.candidate].map((arm) => (arm.meanCostUsd * 85).toFixed(2))).toEqual([
    "4.26",
    "4.58",
  ]);
  expect(summaryIn(dir)).toContain("cannot tell a regression from drift");
});

test("on public results, a broken task blocks though the average hardly moves", async (context) => {
  const file = needData(context, "trials/axi_github.csv");
  const { exitCode, having } = await compare(folder(), file, "--baseline", "cli", "--candidate", "mcp-with-toolsearch");
  expect([exitCode, having("regressed"), having("improved")]).toEqual([1, ["run_then_jobs"], ["weekly_catchup"]]);
});

test("on public results, a judge's crashes are not failures", async (context) => {
  const file = needData(context, "trials/axi_github.csv");
  const { result } = await compare(folder(), file, "--baseline", "axi", "--candidate", "mcp-no-toolsearch");
  expect(result.tasks.find(({ id }) => id === "merged_pr_ci_audit").candidate.trials).toBe(3);
  expect((result.spent.costUsd - 4.26).toFixed(1)).toBe("12.6");
});

test("which way round two systems go is never guessed", async () => {
  const dir = folder();
  const { exitCode, stderr } = await benchgate(dir, ["compare", PROMPTFOO]);
  expect([exitCode, stderr]).toEqual([3, expect.stringContaining("--baseline and --candidate: old, new")]);
  expect((await compare(dir, PROMPTFOO, "--baseline", "old")).having("regressed")).toEqual(["says pear"]);
  expect(summaryIn(dir)).toContain('Expected output to contain "pear"');
});

test("a task that the candidate lacks is never a pass, and one that it adds is shown", async () => {
  const rows = (...ids: string[]) => `task,passed\n${ids.map((id) => `${id},true\n`.repeat(5)).join("")}`;
  const dir = folder({ "a.csv": rows("kept", "gone"), "b.csv": rows("kept", "added") });
  const { exitCode, having } = await compare(dir, "a.csv", "b.csv");
  expect([exitCode, having("undecided"), having("new")]).toEqual([2, ["gone"], ["added"]]);
  expect(summaryIn(dir)).toContain("Not comparable: `gone` (in the baseline only)");
});

test("two runs are compared on the tasks that did not change, and neither is written over", async () => {
  const repo = product();
  await repo.run("run", "evals", "--out", ".benchgate/before");
  const tasks = [task("a"), task("b"), task("c", { prompt: "Reworded." }), task("d")];
  repo.write({ "broken.txt": "b\nc\n", "evals/suite.yaml": suite({ tasks, run: { sandbox: "off", concurrency: 3 } }) });
  await repo.run("run", "evals");
  const log = repo.read(".benchgate/out/trials.jsonl");

  const { exitCode, having } = await compare(repo.dir, ".benchgate/before/trials.jsonl", ".benchgate/out");
  expect([exitCode, having("regressed"), having("new")]).toEqual([1, ["b"], ["c"]]);
  expect(repo.read(".benchgate/out/compare/summary.md")).toMatch(
    /Not comparable: `c` \(the fingerprint differs[^]*concurrency is not comparable/,
  );
  expect(repo.read(".benchgate/out/trials.jsonl")).toBe(log);
  expect(repo.read(".benchgate/out/compare/trials/b/candidate-1/trajectory.json")).toContain("no idea");
  expect(repo.git("status", "--porcelain")).not.toContain(".benchgate");
});

test("another tool's results are stored, and gate later ones even where the model has another name", async () => {
  const only = (label: string, keep = (_row) => true) => {
    const output = promptfooOutput();
    output.results.results = output.results.results.filter((row) => row.provider.label === label && keep(row));
    return JSON.stringify(output);
  };
  const repo = repository({
    "old.json": only("old"),
    "new.json": only("new"),
    "cut.json": only("new", (row) => row.vars.word !== "pear"),
  });
  const unstored = await compare(repo.dir, "new.json", "--stored");
  expect([unstored.exitCode, unstored.result.reasons[0].kind]).toEqual([2, "base"]);

  expect((await repo.run("import", "results", "old.json")).exitCode).toBe(0);
  const { exitCode, result } = await compare(repo.dir, "new.json", "--stored");
  expect([exitCode, result.arms.baseline.from]).toEqual([1, "stored"]);
  expect(result.tasks.find(({ id }) => id === "says pear")).toMatchObject({
    status: "regressed",
    stored: { passed: 5, trials: 5 },
  });
  expect((await compare(repo.dir, "cut.json", "--stored")).having("undecided")).toEqual(["says pear"]);
});

test("the bundle reads a zstd log with no zstd in Node, as on Node 20", async () => {
  const log = (value: string) =>
    zip(evalEntries([1, 2, 3, 4, 5].map((epoch) => inspectSample(1, value, { epoch }))), 93);
  const dir = folder({
    "a.eval": log("C"),
    "b.eval": log("I"),
    "old.cjs": 'for (const name in require("zlib")) if (/zstd/i.test(name)) delete require("zlib")[name];',
  });
  const { exitCode, stdout } = await benchgate(dir, ["compare", "a.eval", "b.eval"], {
    NODE_OPTIONS: "--require ./old.cjs",
  });
  expect([exitCode, stdout]).toEqual([1, expect.stringContaining("quiz/1")]);
  expect(existsSync(join(dir, ".benchgate/out/report.html"))).toBe(true);
});

test("a candidate in which most tasks have changed is never a pass", async () => {
  const rows = (...versions: number[]) =>
    `task,passed,fingerprint\n${versions.map((version, id) => `t${id},${version === 1},${version}\n`.repeat(5)).join("")}`;
  const dir = folder({ "a.csv": rows(1, 1, 1), "most.csv": rows(1, 2, 2), "one.csv": rows(1, 1, 2) });
  expect((await compare(dir, "a.csv", "most.csv")).exitCode).toBe(2);
  expect(summaryIn(dir)).toContain("have changed, so too few could be compared");
  expect((await compare(dir, "a.csv", "one.csv")).exitCode).toBe(0);
});

test("a verdict that depends on whether messages under error are fails is inconclusive", async () => {
  const rows = (system, cells) =>
    Array.from({ length: 50 }, (_, at) => `${system},t${at % 10},${at < 10 ? cells : "true,"}`).join("\n");
  const exitCodeOf = async (cells) => {
    const dir = folder({ "t.csv": `system,task,passed,error\n${rows("a", "true,")}\n${rows("b", cells)}` });
    return (await benchgate(dir, ["compare", "t.csv", "--baseline", "a"])).exitCode;
  };
  expect([await exitCodeOf("false,wrong answer"), await exitCodeOf("error,timeout")]).toEqual([2, 0]);
});
