import { pathToFileURL } from "node:url";
import axe from "axe-core";
import { type BrowserContextOptions, chromium } from "playwright-core";
import { type TestContext, onTestFinished } from "vitest";
import { needProgram } from "./needs.ts";

export const PHONE = { viewport: { width: 390, height: 844 } };

/** Opens a file in a real Chromium, offline. `problems` gathers console errors, dialogs and other requests. */
export async function openPage(context: TestContext, file: string, options: BrowserContextOptions = {}) {
  const browser = await chromium.launch({ executablePath: needProgram(context, "chromium") });
  onTestFinished(() => browser.close());
  const page = await browser.newPage({ viewport: { width: 1280, height: 900 }, offline: true, ...options });
  const url = pathToFileURL(file).href;
  const problems: string[] = [];
  page.on("pageerror", (error) => problems.push(error.message));
  page.on("console", (message) => message.type() === "error" && problems.push(message.text()));
  page.on("request", (request) => request.url().startsWith(url) || problems.push(`requested ${request.url()}`));
  page.on("dialog", (dialog) => {
    problems.push(`opened a dialog: ${dialog.message()}`);
    void dialog.dismiss();
  });
  await page.goto(url);

  /** What axe finds wrong with the page as it stands. */
  const violations = async () => {
    await page.evaluate(axe.source);
    const results: axe.AxeResults = await page.evaluate("axe.run()");
    return results.violations.map(({ id, nodes }) => `${id}: ${nodes[0]?.html} ${nodes[0]?.failureSummary}`);
  };
  return { page, url, problems, violations };
}
