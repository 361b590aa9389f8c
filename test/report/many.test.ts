import { join } from "node:path";
import { expect, test } from "vitest";
import { buildScorecard } from "../../src/report/scorecard/build.ts";
import { PHONE, openPage } from "../support/browser.ts";
import { folder } from "../support/folders.ts";
import { drawn, manySkills, redraw, runOf, trialsOf } from "./scorecard/runs.ts";

const PATIENT = { timeout: 30_000 };

/** The first system passes everything, and the last ran fewer tasks and met an error. */
function fourteenSystems() {
  const rows = Array.from({ length: 14 }, (_, system) =>
    Array.from({ length: system === 13 ? 3 : 14 }, (_, task) =>
      [5, 0].map((trial) => `system-${system},task-${task},${trial},${task >= system},0.1,`),
    ),
  );
  const text = ["system,task,trial,passed,cost_usd,error", ...rows.flat(2), "system-13,task-0,7,,,overloaded"];
  return redraw(join(folder({ "trials.csv": text.join("\n") }), "trials.csv"));
}

test("fourteen systems keep their colours, task counts and errors, on a phone and on paper", async (context) => {
  const { report, summary } = await fourteenSystems();
  expect(summary).toContain("passes 100% of 14 tasks");
  const { page, url, problems, violations } = await openPage(context, report, PHONE);
  const colors = await page.evaluate<string[]>(
    `[...document.querySelectorAll(".board .arm")].map((arm) => getComputedStyle(arm, "::before").backgroundColor)`,
  );
  expect(new Set(colors).size).toBe(14);
  expect(await page.locator(".board tbody tr").last().innerText()).toMatch(/system-13\s+0%\s+3\s/);
  expect(await page.locator(".grid .errors").allInnerTexts()).toEqual(["1 error"]);
  expect(await page.locator("section", { hasText: "Where to improve" }).locator("select").inputValue()).toBe(
    "system-1",
  );

  await page.locator("section:has(.grid)").getByText("Scroll sideways").waitFor();
  await page.evaluate(`document.querySelector(".grid").parentElement.scrollLeft = 5000`);
  expect((await page.locator(".grid tbody th").first().boundingBox())?.x).toBeGreaterThan(0);
  expect(await violations()).toEqual([]);

  await page.setViewportSize({ width: 720, height: 1000 });
  await page.emulateMedia({ media: "print" });
  await expect.poll(() => page.locator(".grid:visible").count(), PATIENT).toBe(2);
  expect(new Set(await page.locator(".grid:visible thead .arm").allInnerTexts()).size).toBe(14);
  expect(await page.evaluate("document.documentElement.scrollWidth <= innerWidth")).toBe(true);

  await page.goto(`${url}#task=task-0`);
  await page.getByRole("link", { name: "system-13, trial 7" }).click();
  await page.getByRole("heading", { name: "system-13, trial 7" }).waitFor();
  expect(page.url()).toMatch(/&trial=7$/);
  const trials = await page.locator(".trials tbody th").allInnerTexts();
  expect(trials.slice(0, 2)).toEqual(["system-0, trial 5", "system-0, trial 0"]);
  expect(problems).toEqual([]);
});

test("filters live in the address and steer the keys, and the focus is never lost", async (context) => {
  const { page, problems, violations } = await openPage(context, (await drawn(manySkills(["case-27"]))).report);
  const focused = () => page.evaluate("document.activeElement.textContent || document.activeElement.type");
  const listed = () => page.locator(".tasks tbody th").allInnerTexts();
  expect((await listed()).slice(0, 2)).toEqual(["Skill s27", "case-27 regressed"]);
  await page.locator("section:has(.tasks)").getByRole("button", { name: "Show more" }).click();
  expect(await focused()).toBe(await page.locator(".tasks a").nth(40).innerText());

  await page.getByLabel("Filter by skill").selectOption("s5");
  expect(page.url()).toMatch(/#skill=s5$/);
  await page.reload();
  expect(await listed()).toEqual(["Skill s5", "case-5", "case-45", "case-85"]);
  for (const key of "jj") await page.keyboard.press(key);
  expect(await page.title()).toBe("case-45 · sdk");
  await page.keyboard.press("Escape");
  expect(await focused()).toBe("case-45");
  await page.keyboard.press("Enter");
  await expect.poll(() => page.title(), PATIENT).toBe("case-45 · sdk");
  await page.keyboard.type("/85");
  expect(await listed()).toEqual(["Skill s5", "case-85"]);
  expect(await violations()).toEqual([]);

  await page.getByRole("button", { name: "Clear filters" }).click();
  expect([await page.getByRole("status").innerText(), await focused()]).toEqual(["120 tasks", "search"]);
  expect(problems).toEqual([]);
});

test.each([
  [0.102, "sdk: x, y tie at 100%"],
  [0.2, "sdk: x, y tie at 100%, and x is cheapest"],
])("a cost of 0.1 against %s gives the headline %s", (costUsd, headline) => {
  const tasks = ["a", "b", "c"].map((id) => ({ id }));
  const trials = tasks.flatMap(({ id }) => [
    trialsOf(id, "x", "PP", { costUsd: 0.1 }),
    trialsOf(id, "y", "PP", { costUsd }),
  ]);
  expect(buildScorecard(runOf({ kind: "run", arms: ["x", "y"], tasks, trials })).headline).toBe(headline);
});
