import type { Command } from "commander";
import type { ReportOptions } from "../commands/report.ts";
import { withOutput } from "./flags.ts";
import { withScores } from "./score-flags.ts";
import { inTerminal } from "./terminal.ts";

export function registerReport(program: Command): void {
  const command = program
    .command("report")
    .description("redraw the scorecard and the report of trials that already exist")
    .argument("<path>", "a run's folder, a table of trials, or another tool's results")
    .option("--public", "leave out prompts, rubrics, transcripts and paths, so that the tasks do not leak");
  withOutput(withScores(command)).action(
    async (path: string, flags: Omit<ReportOptions, "path"> & { json?: boolean }) => {
      const [{ reportJob }, { printed, publish }] = await Promise.all([
        import("../commands/report.ts"),
        import("./print.ts"),
      ]);
      const { run, out } = await inTerminal((context) => reportJob({ ...flags, path }, context));
      // Drawing a regression is not one, so the exit code stays 0.
      process.stdout.write(printed(publish(run, out), flags.json ?? false));
    },
  );
}
