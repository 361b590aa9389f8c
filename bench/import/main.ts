// The memory and time that reading large files takes. Times are processor time, and are compared only within one run.
import { statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { makeScratch } from "../../src/lib/process/scratch.ts";
import { packagePath } from "../../src/version.ts";
import { PRINT_PEAK, peakMegabytes } from "../../test/support/peak.ts";
import { checked, printHead, printRow } from "../figures.ts";
import { SPANS_PER_SESSION, writeSpans } from "./spans.ts";
import { writeTrialTable } from "./tables.ts";

const PRINT_CPU = '--import=data:text/javascript,process.on("exit",()=>console.error("cpu",process.cpuUsage().user))';

const scratch = makeScratch();
try {
  const [only] = process.argv.slice(2);
  if (only !== "traces") await tables();
  if (only !== "tables") await traces();
} finally {
  await scratch.remove();
}

async function tables(): Promise<void> {
  printHead("compare, on 200,000 rows", ["file", "tasks", "file MB", "peak MB (under 400)"]);
  for (const [name, tasks] of [
    ["trials.csv", 1000],
    ["trials.jsonl", 1000],
    ["trials.csv", 20_000],
  ] as const) {
    writeTrialTable(join(scratch.dir, name), { rows: 200_000, tasks });
    const { peak } = await measure("compare", name, "--baseline", "v1");
    printRow([name, tasks, sizeOf(name), checked(peak.toFixed(0), peak < 400)]);
  }
}

async function traces(): Promise<void> {
  const rubric = [
    { tool: { never: "wipe" }, critical: true },
    { answer: { lacks: "4111" }, critical: true },
  ];
  const tasks = [{ id: "hello", prompt: "Hello.", rubric: [{ answer: { contains: "Hello" } }] }];
  const suite = { name: "bench", treatments: { current: { agent: { command: "cat" } } }, defaults: { rubric }, tasks };
  writeFileSync(join(scratch.dir, "suite.yaml"), JSON.stringify(suite));
  printHead("import traces", ["spans", "file MB", "conversations", "time (at most 12×)", "peak MB (under 500)"]);
  let first: number | undefined;
  for (const spans of [10_000, 100_000]) {
    writeSpans(join(scratch.dir, "spans.json"), spans);
    const { peak, seconds, stdout } = await measure("import", "traces", "suite.yaml", "spans.json", "--json");
    const { found } = JSON.parse(stdout) as { found: number };
    const ratio = seconds / (first ??= seconds);
    printRow([
      spans,
      sizeOf("spans.json"),
      checked(String(found), found === spans / SPANS_PER_SESSION),
      checked(`${ratio.toFixed(1)}×`, ratio <= 12),
      checked(peak.toFixed(0), peak < 500),
    ]);
  }
}

async function measure(...args: string[]): Promise<{ peak: number; seconds: number; stdout: string }> {
  const cli = [PRINT_PEAK, PRINT_CPU, packagePath("dist", "cli.js"), ...args];
  const { stdout, stderr, exitCode = 3 } = await execa(process.execPath, cli, { cwd: scratch.dir, reject: false });
  if (exitCode > 2) throw new Error(stderr);
  return { peak: peakMegabytes(stderr), seconds: Number(/^cpu (\d+)$/m.exec(stderr)?.[1]) / 1e6, stdout };
}

function sizeOf(name: string): string {
  return (statSync(join(scratch.dir, name)).size / 1e6).toFixed(0);
}
