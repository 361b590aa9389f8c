// How large a report gets, what writing it takes, and how soon Chromium shows it.
import { statSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { execa } from "execa";
import { makeScratch } from "../../src/lib/process/scratch.ts";
import { FILES } from "../../src/results/files.ts";
import { packagePath } from "../../src/version.ts";
import { PRINT_PEAK, peakMegabytes } from "../../test/support/peak.ts";
import { median } from "../overhead/measure.ts";
import { launchChromium } from "./chromium.ts";
import { largeRun } from "./large-run.ts";

const SIZES = [
  { tasks: 10, trials: 50 },
  { tasks: 100, trials: 5000 },
  { tasks: 2500, trials: 5000 },
  { tasks: 1000, trials: 20_000 },
];
const TARGET = { trials: 5000, megabytes: 20, seconds: 2 };
const REPEATS = 3;

const scratch = makeScratch();
const browser = await launchChromium();
try {
  const rows = [];
  for (const size of SIZES) rows.push(await measure(size));
  console.table(rows);
  const missed = rows.some(
    (row) => row.trials === TARGET.trials && (row.MB >= TARGET.megabytes || row["open s"] >= TARGET.seconds),
  );
  process.exitCode = missed ? 1 : 0;
} finally {
  await browser.close();
  await scratch.remove();
}

type Row = Record<"tasks" | "trials" | "MB" | "write s" | "peak MB" | "open s" | "open CPU s" | "task s", number>;

async function measure(size: { tasks: number; trials: number }): Promise<Row> {
  const dir = join(scratch.dir, `${size.tasks}-${size.trials}`);
  largeRun(dir, size);
  const cli = [PRINT_PEAK, packagePath("dist", "cli.js")];
  const written = await execa(process.execPath, [...cli, "report", dir, "--out", dir]);
  const file = join(dir, FILES.report);

  const [opens, work, clicks]: [number[], number[], number[]] = [[], [], []];
  for (let repeat = 0; repeat < REPEATS; repeat++) {
    const page = await browser.newPage();
    // The page's own processor time, which a busy machine does not stretch as it does the clock.
    const session = await page.context().newCDPSession(page);
    await session.send("Performance.enable");
    const link = page.locator("h1 a");
    const started = performance.now();
    await page.goto(pathToFileURL(file).href);
    await link.waitFor();
    opens.push(performance.now() - started);
    const { metrics } = await session.send("Performance.getMetrics");
    work.push(1000 * (metrics.find(({ name }) => name === "ProcessTime")?.value ?? Number.NaN));
    const opened = performance.now();
    await link.click();
    await page.locator(".contrast").waitFor();

    clicks.push(performance.now() - opened);
    await page.close();
  }
  const seconds = (times: number[]): number => Math.round(median(times) / 10) / 100;
  return {
    ...size,
    MB: Math.round(statSync(file).size / 1e5) / 10,
    "write s": seconds([written.durationMs]),
    "peak MB": Math.round(peakMegabytes(written.stderr)),
    "open s": seconds(opens),
    "open CPU s": seconds(work),
    "task s": seconds(clicks),
  };
}
