import type { Command } from "commander";
import type { ImportResultsOptions } from "../commands/import-results.ts";
import { EXIT } from "../commands/shared/exit.ts";
import type { TracesOptions } from "../commands/traces/traces.ts";
import {
  type Flags,
  concurrencyOf,
  repeatable,
  wholeNumber,
  withCache,
  withOutput,
  withStore,
  withSuiteArgument,
  withScores,
} from "./flags.ts";
import { inTerminal, show, showBlocks } from "./terminal.ts";

export function registerImport(program: Command): void {
  const parent = program.command("import").description("score live traces, or store another tool's results");
  registerTraces(parent);
  registerResults(parent);
}

function registerTraces(parent: Command): void {
  const command = withSuiteArgument(parent.command("traces"))
    .description("score live traces beside the suite's figures, and draft tasks from the failures")
    .argument("<paths...>", "OTLP JSON, Langfuse exports, ATIF files, saved agent streams, or folders of them")
    .option("--task <id>", "the suite's task that the traces are of")
    .option("--judge <criterion>", "what the judge holds each trace to; may be repeated", repeatable)
    .option("--sample <n>", "score at most this many (default: 1000)", wholeNumber)
    .option("--record", "add the figures to the store, for `history SUITE-live`")
    .addOption(concurrencyOf("traces judged"))
    .option("--out <dir>", "where the report and the drafts go", ".benchgate/traces")
    .option("--json", "print the figures as JSON");
  withCache(withStore(command)).action(async (suite: string, paths: string[], flags: Flags<TracesOptions>) => {
    const { tracesCommand } = await import("../commands/traces/traces.ts");
    const { tracesBlocks } = await import("../commands/traces/result.ts");
    const result = await inTerminal((context) => tracesCommand({ ...flags, suite, paths }, context));
    await showBlocks(result, tracesBlocks(result), flags);
    if (result.scored.trials < result.traces || result.errors.length > 0) process.exitCode = EXIT.inconclusive;
  });
}

function registerResults(parent: Command): void {
  const command = parent
    .command("results")
    .description("add trials that already exist to the stored baseline")
    .argument("<file>", "a table of trials, or results from promptfoo, Inspect AI or Harbor")
    .option("--name <suite>", "the suite's name in the store (default: from the file)")
    .option("--system <name>", "the system to store, where the file has several")
    .option("--ref <ref>", "the commit that the results are of (default: the working tree)")
    .option("--accept <task>", "store this task's fall as its new level; may be repeated", repeatable)
    .option("--accept-all", "start every task's baseline afresh");
  withStore(withOutput(withScores(command))).action(async (file: string, flags: Flags<ImportResultsOptions>) => {
    const { importResultsCommand } = await import("../commands/import-results.ts");
    await show(await inTerminal((context) => importResultsCommand({ ...flags, file }, context)), flags);
  });
}
