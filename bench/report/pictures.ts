// Redraws docs/images from a real run of the demo and a simulated history: `npx tsx bench/report/pictures.ts`.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { execa } from "execa";
import { marked } from "marked";
import { makeScratch } from "../../src/lib/process/scratch.ts";
import { FILES } from "../../src/results/files.ts";
import { packagePath } from "../../src/version.ts";
import { launchChromium } from "./chromium.ts";
import { writeExampleHistory } from "./example-history.ts";

// Close to how GitHub draws a comment.
const COMMENT_STYLES = `
  body { margin: 0; padding: 8px; color: #1f2328; font: 14px/1.5 "Noto Sans", Helvetica, Arial, sans-serif }
  article { padding: 16px; border: 1px solid #d1d9e0; border-radius: 6px }
  article > * { margin: 0 0 16px } article > :last-child { margin: 0 }
  h3 { font-size: 1.25em } h3 code { font-size: inherit }
  code { padding: .2em .4em; border-radius: 6px; background: #818b981f; font: 85% "Liberation Mono", monospace }
  pre { padding: 12px 16px; border-radius: 6px; background: #f6f8fa; white-space: pre-wrap } pre code { padding: 0; background: none }
  .removed { background: #ffebe9; color: #82071e } .added { background: #dafbe1; color: #116329 }
  table { border-collapse: collapse } th, td { padding: 6px 13px; border: 1px solid #d1d9e0 }
  td:first-child { white-space: nowrap } tr:nth-child(2n) { background: #f6f8fa }`;

const benchgate = (...args: string[]): Promise<unknown> =>
  execa(process.execPath, [packagePath("dist", "cli.js"), ...args]);
const image = (name: string): string => packagePath("docs", "images", name);

const withDiffColors = (html: string): string =>
  html.replace(/(?<=<code class="language-diff">)[^<]*/g, (diff) =>
    diff.replace(/^([-+]).*/gm, (line, mark) => `<span class="${mark === "+" ? "added" : "removed"}">${line}</span>`),
  );

const scratch = makeScratch();
const browser = await launchChromium();
try {
  await benchgate("demo", "--out", scratch.dir);
  const out = join(scratch.dir, "harmful");
  const page = await browser.newPage({ viewport: { width: 900, height: 200 } });
  // The machine may have no font for emoji.
  const summary = readFileSync(join(out, FILES.summary), "utf8").replace("❌", '<span style="color: #d1242f">✘</span>');
  const comment = await marked.parse(summary);
  await page.setContent(`<!doctype html><style>${COMMENT_STYLES}</style><article>${withDiffColors(comment)}</article>`);
  await page.screenshot({ path: image("comment.png"), fullPage: true });

  await page.setViewportSize({ width: 1100, height: 820 });
  await page.goto(pathToFileURL(join(out, FILES.report)).href);
  await page.screenshot({ path: image("report.png") });
  await page.setViewportSize({ width: 1100, height: 1040 });
  await page.locator("h1 a").last().click();
  await page.locator(".contrast").waitFor();
  await page.screenshot({ path: image("report-task.png") });

  const [store, site] = [join(scratch.dir, "store"), join(scratch.dir, "site")];
  writeExampleHistory(store);
  await benchgate("history", "--store", store, "--out", site);
  await page.goto(pathToFileURL(join(site, "index.html")).href);
  await page.locator(".chart svg").first().waitFor();
  await page.screenshot({ path: image("history.png") });
} finally {
  await browser.close();
  await scratch.remove();
}
