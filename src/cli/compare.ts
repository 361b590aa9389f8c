import type { Command } from "commander";
import type { CompareOptions } from "../commands/compare.ts";
import { withOutput, withStore } from "./flags.ts";
import { numberIn, withScores } from "./score-flags.ts";
import { inTerminal, show } from "./terminal.ts";

type Flags = Omit<CompareOptions, "files" | "stored"> & {
  stored?: boolean;
  store: string;
  branch?: string;
  json?: boolean;
};

export function registerCompare(program: Command): void {
  const command = program
    .command("compare")
    .description("give the verdict on trials that already exist")
    .argument("<a>", "the baseline's trials, or a file with both systems: a run, a table, or another tool's results")
    .argument("[b]", "the candidate's trials")
    .option("--baseline <name>", "the system that is the baseline")
    .option("--candidate <name>", "the system that is the candidate")
    .option("--stored", "take <a> as the candidate, and compare it with the stored baseline")
    .option("--name <suite>", "the suite's name in the store and on the scorecard (default: from the file)")
    .option("--alpha <share>", "the ceiling on false blocks (default: 0.05)", numberIn(0, 0.5));
  withStore(withOutput(withScores(command))).action(async (a: string, b: string | undefined, flags: Flags) => {
    const { compareJob } = await import("../commands/compare.ts");
    const stored = flags.stored ? { dir: flags.store, branch: flags.branch } : undefined;
    await show(await inTerminal((context) => compareJob({ ...flags, files: [a, b], stored }, context)), flags);
  });
}
