import { statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { largeRun } from "../../bench/report/large-run.ts";
import { PHONE, openPage } from "../support/browser.ts";
import { repository } from "../support/cli.ts";
import { folder } from "../support/folders.ts";
import { needData, needProgram } from "../support/needs.ts";
import { HOSTILE, drawn, redraw, runOf, save, trialsOf } from "./scorecard/runs.ts";

const PATIENT = { timeout: 30_000 };

/** A real gate. The scripted agent reads a guide, and the change makes the guide wrong for one task. */
async function brokenGuide() {
  const agent = `
    import { readFileSync, writeFileSync } from "node:fs";
    const { BENCHGATE_SOURCE, BENCHGATE_REPORT, BENCHGATE_TASK } = process.env;
    const guide = BENCHGATE_SOURCE + "/docs/guide.md";
    const flag = BENCHGATE_TASK === "paginate" ? readFileSync(guide, "utf8") : "--cursor";
    const error = flag === "--cursor" ? undefined : "unknown flag " + ${JSON.stringify(HOSTILE[0])};
    const steps = [{ tool: "read", input: guide }, { tool: "bash", input: "acme list " + flag, error }];
    writeFileSync(BENCHGATE_REPORT, JSON.stringify({ inputTokens: 900, outputTokens: 100, steps }));
    writeFileSync("out.txt", flag + "\\n");
    console.log(${JSON.stringify(HOSTILE.join("\n"))});`;
  const rubric = [{ name: "uses a cursor", run: "grep -q cursor out.txt || { echo expected next_cursor; exit 1; }" }];
  const suite = {
    name: "sdk",
    treatments: { current: { agent: { command: 'node "$BENCHGATE_SOURCE/agent.mjs"' } } },
    tasks: ["paginate", HOSTILE[0], HOSTILE[6]].map((id, i) => ({
      id,
      prompt: "List the orders.",
      tags: [`tag${i}`],
      rubric,
    })),
  };
  const repo = repository({
    "agent.mjs": agent,
    "docs/guide.md": "--cursor",
    "suite/suite.yaml": JSON.stringify(suite),
  });
  repo.commit({ "docs/guide.md": "--page", "notes.txt": "unread" });
  const { exitCode, stderr } = await repo.run("gate", "suite", "--base", repo.first);
  expect(exitCode, stderr).toBe(1);
  return join(repo.dir, ".benchgate/out");
}

test("a reader gets from the verdict to the cause, by mouse, keyboard or link, offline and accessibly", async (context) => {
  needProgram(context, "chromium");
  const out = await brokenGuide();
  const { page, url, problems, violations } = await openPage(context, join(out, "report.html"));
  const heading = page.getByRole("heading", { level: 1 });
  const opens = (text: string) => heading.filter({ hasText: text }).waitFor();
  const shown = () => page.locator("main").innerText();
  expect(await heading.innerText()).toBe("sdk: 1 of 3 tasks regressed: paginate");
  expect(await page.locator(".tasks .range").first().getAttribute("aria-label")).toMatch(
    /^base: 100%, interval .*this change: 0%, interval 0% to/,
  );
  expect(await shown()).toContain(HOSTILE[0]);
  expect(await shown()).toMatch(/read a file with this change, in docs\/guide\.md:1:\s+- --cursor\s+\+ --page/);
  expect(await violations()).toEqual([]);

  await heading.getByRole("link", { name: "paginate" }).click();
  await page.getByText("First difference: step 2.").waitFor();
  expect(await page.locator(".side.bad .checks").innerText()).toMatch(/failed\s+uses a cursor\s+expected next_cursor/);
  expect(await page.locator(".marked code").allInnerTexts()).toEqual(["acme list --cursor", "acme list --page"]);
  expect(await shown()).toMatch(/the agent read: docs\/guide\.md\. .*no step mentions: notes\.txt/);
  expect(await violations()).toEqual([]);

  await page.locator(".side.bad").getByRole("link").click();
  await page.getByRole("heading", { name: /this change, trial/ }).waitFor();
  await page.reload();
  expect(await page.locator(".friction").innerText()).toContain(`unknown flag ${HOSTILE[0]}`);
  expect(await page.title()).toMatch(/^this change, trial \d+ · paginate · sdk$/);
  await page.getByRole("heading", { name: "What the agent changed" }).waitFor();
  expect(await page.locator(".diff .added").innerText()).toContain("+--page");
  for (const text of HOSTILE.slice(0, 5)) expect(await shown()).toContain(text);
  expect(await page.locator("main img").count()).toBe(0);

  await page.keyboard.press("j");
  await opens(HOSTILE[0]!);
  await page.keyboard.press("Escape");
  await opens("1 of 3 tasks");
  await page.keyboard.press("/");
  await page.keyboard.type("分页");
  await expect
    .poll(() => page.locator(".tasks tbody th").allInnerTexts(), PATIENT)
    .toEqual([expect.stringContaining(HOSTILE[6]!)]);
  await page.getByRole("searchbox").clear();
  await page.getByLabel("Filter by status").selectOption("regressed");
  await expect.poll(() => page.locator(".tasks tbody th a").allInnerTexts(), PATIENT).toEqual(["paginate"]);

  await page.setViewportSize(PHONE.viewport);
  await page.emulateMedia({ colorScheme: "dark" });
  for (const [place, title] of [
    ["#task=paginate", "regressed"],
    ["#task=gone", "gone"],
    ["#", "1 of 3"],
  ]) {
    await page.goto(url + place);
    await opens(title!);
    expect(await violations()).toEqual([]);
    expect(await page.evaluate("document.documentElement.scrollWidth <= innerWidth")).toBe(true);
  }
  await page.emulateMedia({ media: "print" });
  expect(await page.getByRole("searchbox").count()).toBe(0);
  expect(await page.evaluate("getComputedStyle(document.body).color")).toBe("rgb(26, 31, 39)");
  expect(problems).toEqual([]);

  const open = await redraw(out, "--public");
  for (const text of [open.html, open.summary, open.junit, open.json, open.terminal]) {
    expect(text).not.toMatch(
      /List the orders|a cursor|--cursor|next_cursor|guide\.md|notes\.txt|suite\.yaml|acme list|unknown flag/,
    );
  }
  expect(open.result.arms.candidate.passRate).toBeCloseTo(2 / 3);
  await page.goto(`file://${open.report}`);
  await page.getByText("A public report leaves out tool calls.").waitFor();
  await page.goto(`file://${open.report}#task=paginate&arm=candidate&trial=1`);
  await page.getByText("A public report leaves out checks").waitFor();
});

test("the first screen has replay's difference, the changed tools and the edited tests, and figures are in range", async (context) => {
  const run = runOf({
    tasks: [{ id: "a", status: "regressed" }, { id: "b" }],
    trials: [
      trialsOf("a", "baseline", "ppp"),
      trialsOf("a", "candidate", "Fff", { score: 0.5, seconds: 59.7 }),
      trialsOf("b", "candidate", "P", { seconds: 59.7 }),
    ],
    reasons: [{ kind: "task", verdict: "regression", task: "a", text: "" }],
    ending: {
      seen: [{ tasks: ["a"], how: "replay", step: 2, file: "SKILL.md", line: 6, diff: "- --after\n+ --cursor" }],
      testEdits: [{ task: "b", files: ["check.sh"], trials: 1, baseTrials: 0 }],
    },
  });
  run.header.arms["baseline"]!.tools = ["acme.get"];
  run.header.arms["candidate"]!.tools = ["acme.fetch"];
  const { page, problems } = await openPage(context, (await redraw(save(run))).report);
  const top = await page.locator(".verdict").innerText();
  expect(top).toMatch(
    /saw this change at step 2, in SKILL\.md:6:\s+- --after\s+\+ --cursor\s+.*not proof of the cause/,
  );
  expect(top).toContain("MCP tools: this change removes acme.get, and adds acme.fetch.");
  expect(top).toContain("The agent edited the tests: 1 passing trial of b changed check.sh.");
  expect(top).toMatch(/time\s+1m\s/);
  expect(await page.getByRole("row", { name: /^score/ }).innerText()).toMatch(/75%\s+0% to 100%, n\s=\s2/);

  await page.getByRole("heading", { level: 1 }).getByRole("link").click();
  await page.locator("section", { hasText: "What the agent saw differently" }).getByText("SKILL.md:6").waitFor();
  expect(problems).toEqual([]);
});

test("five treatments show at a glance which is best, and call no near tie cheapest", async (context) => {
  const { report } = await redraw(needData(context, "trials/axi_github.csv"));
  const { page, problems, violations } = await openPage(context, report);
  const first = page.locator(".board tbody tr").first();
  expect(await first.innerText()).toMatch(/axi\s+best\s+100%\s+\$0\.050/);
  expect((await first.boundingBox())?.y).toBeLessThan(500);
  expect(await page.locator(".chart").first().locator("circle").count()).toBe(5);
  expect(await page.locator(".grid tbody tr").first().innerText()).toMatch(/list_labels\s+5\/5(\s+0\/5){4}/);

  expect(await page.locator("main").innerText()).toMatch(/apply to these tasks only[^]*These were not reported/);

  await page.getByLabel("lift over").selectOption("cli");
  await expect.poll(() => first.innerText(), PATIENT).toContain("+14");
  expect([await violations(), problems]).toEqual([[], []]);
});

test("5,000 trials stay under 20 MB, keep a late regression's transcript, and say what is left out", async (context) => {
  needProgram(context, "chromium");
  const dir = folder();
  largeRun(dir, { tasks: 1000, trials: 5000 });
  const { report } = await redraw(dir);
  expect(statSync(report).size).toBeLessThan(20e6);
  const { page, problems } = await openPage(context, report);
  await page.getByText(/leaves out .*the steps and diffs of [\d,]+ trials/).waitFor();
  await page.getByRole("heading", { level: 1 }).getByRole("link", { name: "task-999" }).click();
  await page.getByText(/First difference: step/).waitFor();
  expect(problems).toEqual([]);
});

test("runs with no trials, and with nothing but errors, open without a fault", async (context) => {
  const text = "Nothing could be tested.";
  const reasons = [{ kind: "errors", verdict: "inconclusive" as const, text }];
  const sketches = [
    { arms: [], tasks: [], reasons },
    { tasks: [{ id: "a" }], trials: [trialsOf("a", "candidate", "EE")], reasons },
    {
      kind: "run" as const,
      arms: ["x", "y"],
      tasks: [{ id: "a" }],
      trials: [trialsOf("a", "x", "E"), trialsOf("a", "y", "E")],
    },
  ];
  const reports = await Promise.all(sketches.map(async (sketch) => (await drawn(sketch)).report));
  const { page, problems, violations } = await openPage(context, reports[0]!);
  for (const report of reports) {
    await page.goto(`file://${report}`);
    expect(await page.locator("main").innerText()).not.toMatch(/NaN|undefined|null|\$0\.00/);
    expect(await violations()).toEqual([]);
  }
  expect(problems.filter((problem) => !problem.startsWith("requested file:"))).toEqual([]);
});
