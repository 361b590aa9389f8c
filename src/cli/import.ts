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
  const parent = program.command("import").description("score production traces, or store another tool's results");
  registerTraces(parent);
  registerResults(parent);
}

function registerTraces(parent: Command): void {
  const command = withSuiteArgument(parent.command("traces"))
    .description("score production traces, compare them with the suite's results, and draft tasks from the failures")
    .argument("<paths...>", "OTLP JSON, Langfuse exports, ATIF files, saved agent streams, or folders of them")
    .option("--task <id>", "the suite's task that the traces belong to")
    .option("--judge <criterion>", "a statement that the judge checks for each trace; may be repeated", repeatable)
    .option("--sample <n>", "score at most this many (default: 1000)", wholeNumber)
    .option("--record", "add the figures to the store, for `history SUITE-live`")
    .addOption(concurrencyOf("traces judged"))
    .option("--out <dir>", "the folder for the report and the draft tasks", ".benchgate/traces")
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
    .option("--system <name>", "the system to store, if the file has several")
    .option("--ref <ref>", "the commit that was tested (default: the working tree)")
    .option("--accept <task>", "accept this task's lower pass rate as its new baseline; may be repeated", repeatable)
    .option("--accept-all", "reset every task's baseline to these results");
  withStore(withOutput(withScores(command))).action(async (file: string, flags: Flags<ImportResultsOptions>) => {
    const { importResultsCommand } = await import("../commands/import-results.ts");
    await show(await inTerminal((context) => importResultsCommand({ ...flags, file }, context)), flags);
  });
}
