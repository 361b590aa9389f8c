import { Interrupted, exitOf } from "../commands/shared/exit.ts";
import type { CommandContext } from "../commands/shared/options.ts";
import type { Block } from "../report/scorecard/document.ts";
import type { Run } from "../results/model.ts";

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

/** Runs a job with live progress on standard error. A signal ends it cleanly. */
export async function inTerminal<T>(job: (context: CommandContext) => Promise<T>): Promise<T> {
  const { terminalReporter } = await import("./progress.ts");
  const reporter = terminalReporter(process.stderr);
  const controller = new AbortController();
  const stop = (): void =>
    controller.abort(new Interrupted("Stopped, with no verdict. Finished trials are kept: add --resume to continue."));
  for (const signal of SIGNALS) process.on(signal, stop);
  try {
    return await job({ cwd: process.cwd(), env: process.env, signal: controller.signal, reporter });
  } finally {
    for (const signal of SIGNALS) process.off(signal, stop);
    reporter.close();
  }
}

/** Writes a run's outputs, prints its scorecard, and sets the exit code from it. */
export async function show(run: Run, { json }: { json?: boolean }): Promise<void> {
  const { printed, publish } = await import("./print.ts");
  process.stdout.write(printed(publish(run), json ?? false));
  process.exitCode = exitOf(run);
}

/** Prints a result for people, or with `--json` its data. */
export async function showBlocks(data: unknown, blocks: Block[], { json }: { json?: boolean }): Promise<void> {
  process.stdout.write((await import("./print.ts")).printedBlocks(data, blocks, json));
}
