import type { Command } from "commander";
import type { RunOptions } from "../commands/run.ts";
import { repeatable, wholeNumber, withTrialFlags } from "./flags.ts";
import { inTerminal, show } from "./terminal.ts";

export function registerRun(program: Command): void {
  const command = program
    .command("run")
    .description("score treatments or versions side by side")
    .option("--treatment <name>", "a treatment to run; may be repeated (default: all)", repeatable)
    .option("--ref <ref>", "a commit to run; may be repeated (default: the working tree)", repeatable)
    .option("--trials <n>", "trials a task (default: the suite's gate.trials)", wholeNumber)
    .option("--certify", "exit 0 only where each floor's lower confidence bound clears it");
  withTrialFlags(command).action(async (suite: string, flags: Omit<RunOptions, "suite"> & { json?: boolean }) => {
    const { runJob } = await import("../commands/run.ts");
    await show(await inTerminal((context) => runJob({ ...flags, suite }, context)), flags);
  });
}
