import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "csv-parse/sync";
import { XMLParser } from "fast-xml-parser";
import { expect, test } from "vitest";
import { commitUrlOf } from "../../../src/git/describe-commit.ts";
import { buildHistory } from "../../../src/report/history/build.ts";
import { PHONE, openPage } from "../../support/browser.ts";
import { benchgate } from "../../support/cli.ts";
import { folder } from "../../support/folders.ts";
import { project, recorded, storeOf, tasksAt } from "../../support/store.ts";

const HOSTILE = "=1+1 <img src=x onerror=alert(1)></script> \u001B[31m ::error::你好";

/** Twelve runs, then a new version that edits t0, then a new model, under which t1 breaks. */
function eventful(suite = "sdk", last = "t2") {
  const tasks = (t1: number, fingerprint = "t0") => [
    { id: "t0", rate: 1, fingerprint, controlRate: 0, report: { costUsd: 0.1, uncachedCostUsd: 0.3, tokens: 900 } },
    { id: "t1", rate: t1 },
    { id: last, rate: 1 },
  ];
  const branch = recorded([], 0, { suite });
  for (let run = 0; run < 12; run++) branch.record(tasks(1), { version: "1", arm: { model: "old" } });
  for (let run = 0; run < 3; run++) branch.record(tasks(1, "edited"), { version: "2", arm: { model: "old" } });
  for (const t1 of [1, 1, 0]) branch.record(tasks(t1, "edited"), { version: "2", arm: { model: "new" } });
  return storeOf(branch.runs);
}

async function history(store: string, ...args: string[]) {
  const out = folder();
  const { stdout, stderr, exitCode } = await benchgate(out, ["history", "--store", store, "--out", out, ...args]);
  return {
    stdout,
    stderr,
    exitCode,
    page: join(out, "index.html"),
    read: (name: string) => readFileSync(join(out, name), "utf8"),
  };
}

test("the table, the CSV and the badge mark what changed, and pool no runs across it", async () => {
  const { stdout, exitCode, read } = await history(eventful());
  expect(exitCode).toBe(0);
  expect(stdout).toContain("sdk on main: 1 of 3 tasks is broken; 67% of trials pass");
  expect(stdout).toMatch(/version 1 → 2; 1 task edited\n[^]*model old → new\n[^]*t1 broke\n/);
  expect(stdout).toMatch(/t1 +0\/\d+ +broken +●{15}│●●○\n/);
  expect(stdout).toMatch(/t0 .*●{12}│●●●│●●●\n/);

  const runs = parse<Record<string, string>>(read("runs.csv"), { columns: true });
  expect(runs.map(({ segment }) => segment).join("")).toBe("000000000000111222");
  expect(runs.at(-1)).toMatchObject({ pass_rate: "0.666667", trend: "0.666667", cost_usd: "0.3", seconds: "" });
  expect(parse(read("tasks.csv"), { columns: true })).toHaveLength(54);
  expect(new XMLParser().parse(read("badge.svg")).svg.title).toBe("sdk: 67% pass");
});

test("scores are shown where they say more than the pass rate", async () => {
  const branch = recorded([], 0);
  const tasks = (score: number) => [
    { id: "partial", rate: 0, report: { score } },
    { id: "whole", rate: 1, report: { score: 1 } },
  ];
  for (const score of [0.8, 0.2]) branch.record(tasks(score));
  const { stdout, read } = await history(storeOf(branch.runs));
  expect(stdout).toContain("Their mean score (the weighted share of checks passed) is 85%.");
  expect(stdout).toMatch(/partial +0\/6 +70% +guarded/);
  expect(parse(read("runs.csv"), { columns: true })).toMatchObject([
    { score: "0.9", score_trend: "0.9" },
    { score: "0.6", score_trend: "0.85" },
  ]);
  expect(parse(read("tasks.csv"), { columns: true })[1]).toMatchObject({ task: "partial", score: "0.2" });

  const plain = recorded([], 0);
  plain.record(tasks(0));
  expect((await history(storeOf(plain.runs))).stdout).not.toMatch(/\bscore\b/);
});

test("the site draws a line for each comparable stretch, works offline and passes axe", async (context) => {
  const site = await history(eventful());
  for (const options of [{}, { ...PHONE, colorScheme: "dark" as const }]) {
    const { page, problems, violations } = await openPage(context, site.page, options);
    expect(await page.locator(".chart").first().locator('g[stroke="var(--series-1)"] path').count()).toBe(3);
    expect(await page.locator(".marks li").allInnerTexts()).toEqual([
      expect.stringContaining("version 1 → 2"),
      expect.stringContaining("model old → new"),
      expect.stringContaining("t1 broke"),
    ]);
    await page.getByRole("searchbox").fill("T1");
    await page.locator("summary").press("Enter");
    await page
      .getByRole("img", { name: /pass rate of t1/ })
      .locator("circle")
      .first()
      .waitFor();
    expect(await page.evaluate("document.documentElement.scrollWidth <= innerWidth")).toBe(true);
    expect([await violations(), problems]).toEqual([[], []]);
  }
});

test("names that hold markup, formulas and control codes stay text in every output", async (context) => {
  const site = await history(eventful(HOSTILE, HOSTILE));
  expect(site.stdout).not.toContain("\u001B");
  expect(site.stdout).not.toMatch(/^\s*::/m);
  expect(parse<string[]>(site.read("tasks.csv")).at(-1)?.[0]).toMatch(/^'=1\+1/);
  expect(new XMLParser().parse(site.read("badge.svg")).svg.title).toContain("<img src=x");
  const { page, problems } = await openPage(context, site.page);
  expect(await page.locator("summary code").last().innerText()).toContain("<img src=x");
  expect([await page.locator("img").count(), problems]).toEqual([0, []]);
});

test("a suite is chosen by name or path, and a wrong choice lists what is stored", async () => {
  const store = storeOf(recorded(tasksAt(1), 1, { suite: "docs" }).runs, eventful());
  const repo = project();
  const results = await Promise.all([
    history(store),
    history(store, "doc"),
    history(store, "docs", "--branch", "mian"),
    history(folder()),
    history(store, repo.dir, "--json"),
  ]);
  expect(results.map(({ exitCode }) => exitCode)).toEqual([3, 3, 3, 3, 0]);
  expect(results.slice(0, 4).map(({ stderr }) => stderr)).toEqual(
    ["Name one of: docs, sdk", 'Did you mean "docs"?', 'Did you mean "main"?', "no run is stored"].map((text) =>
      expect.stringContaining(text),
    ),
  );
  expect(JSON.parse(results[4].stdout)).toMatchObject({ format: 1, suite: "sdk" });
});

test("after three of ten tasks break, the trend is 70%, and a fix is not averaged with the break either", () => {
  const [good, bad] = [tasksAt(...Array(10).fill(1)), tasksAt(0, 0, 0, ...Array(7).fill(1))];
  const branch = recorded(good, 12);
  for (const tasks of [bad, bad, good]) branch.record(tasks);
  const { runs } = buildHistory("sdk", "main", { runs: branch.runs, warnings: [] });
  expect(runs.slice(-4).map(({ trend }) => trend?.value)).toEqual([1, 0.7, 0.7, 1]);
  expect(runs.slice(-3).map(({ events }) => events)).toEqual([["3 tasks broke"], [], ["3 tasks fixed"]]);
});

test("a collapse and an outage stay out of the baseline, and turn the history red until a good run", async (context) => {
  const repo = project();
  const git = (...args: string[]) => execFileSync("git", args, { cwd: repo.dir, encoding: "utf8" }).trim();
  git("remote", "add", "origin", "https://user:t0ken@forge.example/acme/sdk.git");
  const shown = () => history(join(repo.dir, ".benchgate/store"));
  await repo.run("record", ".");
  repo.commit({ broken: "a\nb\nc\n" });
  git("-c", "user.name=a", "-c", "user.email=a@example.com", "commit", "--amend", "-m", "Rename <b>flags</b>");
  const commit = git("rev-parse", "HEAD");
  const record = await repo.run("record", ".");
  const [, count] = /\ba +regressed +\S+ +(0\/\d+)/.exec(record.stdout) ?? [];

  const red = await shown();
  expect(red.stdout).toContain("✘ sdk on main: 3 of 4 tasks are broken; 25% of trials pass");
  expect(red.stdout).toMatch(new RegExp(`\na +${count} +broken`));
  expect(red.read("badge.svg")).toMatch(/25% pass[^]*#c62828/);
  expect(red.read("index.html")).not.toContain("t0ken");
  const { page, problems, violations } = await openPage(context, red.page);
  const mark = page.locator(".marks li");
  expect(await mark.innerText()).toContain("Rename <b>flags</b>: 3 tasks broke; not in the baseline");
  expect(await mark.getByRole("link").first().getAttribute("href")).toBe(
    `https://forge.example/acme/sdk/commit/${commit}`,
  );
  await mark.getByRole("link", { name: "run 2" }).click();
  expect(await page.locator(".run tbody tr").first().innerText()).toMatch(new RegExp(`a broke\\s+${count}`));
  expect([await violations(), problems]).toEqual([[], []]);

  repo.commit({ broken: "", erring: "a\nb\nc\nd\n" });
  await repo.run("record", ".");
  expect((await shown()).read("badge.svg")).toMatch(/no result[^]*#c62828/);
  repo.commit({ erring: "" });
  await repo.run("record", ".");
  expect((await shown()).stdout).toContain("✔ sdk on main: 100% of trials pass");
});

test.each([
  ["git@github.com:acme/sdk.git", "https://github.com/acme/sdk/commit/abc"],
  ["ssh://git@forge.example:2222/a/b/sdk.git", "https://forge.example/a/b/sdk/commit/abc"],
  ["https://x:p@ss@bitbucket.org/acme/sdk/", "https://bitbucket.org/acme/sdk/commits/abc"],
  ["/srv/git/sdk.git", undefined],
])("the remote %s links to %s", (remote, url) => {
  expect(commitUrlOf(remote, "abc")).toBe(url);
});

test("a run in which every task replayed keeps the model, and so the trend", () => {
  const branch = recorded([], 0);
  for (let run = 0; run < 3; run++) branch.record(tasksAt(1, 1, 0), { arm: { model: "m" } });
  const { runs } = branch;
  const none = { passed: 0, trials: 0 };
  runs[1]!.arm.model = null;
  for (const task of runs[1]!.arm.tasks) Object.assign(task, { replayed: true, planned: none, kept: none });
  const points = buildHistory("sdk", "main", { runs, warnings: [] }).runs;
  expect(points.map(({ model, segment, changes }) => [model, segment, changes])).toEqual(Array(3).fill(["m", 0, []]));
  expect(points[1]!.passRate).toBeCloseTo(2 / 3);
});
