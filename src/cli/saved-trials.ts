import type { Command } from "commander";
import type { CompareOptions } from "../commands/compare.ts";
import type { RegradeOptions } from "../commands/regrade/regrade.ts";
import type { ReportOptions } from "../commands/report.ts";
import { EXIT } from "../commands/shared/exit.ts";
import {
  type Flags,
  withOutput,
  withScores,
  DEFAULT_OUT,
  concurrencyOf,
  withCache,
  withSuiteArgument,
  withStore,
  numberIn,
} from "./flags.ts";
import { inTerminal, show } from "./terminal.ts";

type CompareFlags = Flags<Omit<CompareOptions, "files" | "stored">> & {
  stored?: boolean;
  store: string;
  branch?: string;
};

export function registerCompare(program: Command): void {
  const command = program
    .command("compare")
    .description("compare two sets of existing trials, and fail on a regression")
    .argument("<a>", "the baseline's trials, or a file with both systems: a run, a table, or another tool's results")
    .argument("[b]", "the candidate's trials")
    .option("--baseline <name>", "the system that is the baseline")
    .option("--candidate <name>", "the system that is the candidate")
    .option("--stored", "take <a> as the candidate, and compare it with the stored baseline")
    .option("--name <suite>", "the suite's name in the store and on the scorecard (default: from the file)")
    .option("--alpha <share>", "the highest acceptable chance of a false alarm (default: 0.05)", numberIn(0, 0.5));
  withStore(withOutput(withScores(command))).action(async (a: string, b: string | undefined, flags: CompareFlags) => {
    const { compareCommand } = await import("../commands/compare.ts");
    const stored = flags.stored ? { dir: flags.store, branch: flags.branch } : undefined;
    await show(await inTerminal((context) => compareCommand({ ...flags, files: [a, b], stored }, context)), flags);
  });
}

export function registerRegrade(program: Command): void {
  const command = withSuiteArgument(program.command("regrade"))
    .description("apply changed checks to saved trials, without running the agent")
    .argument("[run]", "the run's folder", DEFAULT_OUT)
    .addOption(concurrencyOf("trials graded"));
  withCache(withOutput(command)).action(async (suite: string, folder: string, flags: Flags<RegradeOptions>) => {
    const { regradeCommand } = await import("../commands/regrade/regrade.ts");
    const { run, inFull } = await inTerminal((context) => regradeCommand({ ...flags, suite, run: folder }, context));
    await show(run, flags);
    if (!inFull) process.exitCode = EXIT.inconclusive;
  });
}

export function registerReport(program: Command): void {
  const command = program
    .command("report")
    .description("write the scorecard and the report for existing trials")
    .argument("<path>", "a run's folder, a table of trials, or another tool's results")
    .option("--public", "leave out prompts, rubrics, transcripts and paths, so that the tasks do not leak");
  withOutput(withScores(command)).action(async (path: string, flags: Flags<ReportOptions>) => {
    const { reportCommand } = await import("../commands/report.ts");
    const { printed, publish } = await import("./print.ts");
    const { run, out } = await inTerminal((context) => reportCommand({ ...flags, path }, context));
    // The exit code stays 0, even if the report shows a regression.
    process.stdout.write(printed(publish(run, out), flags.json ?? false));
  });
}
