import type { Command } from "commander";
import type { RecordOptions } from "../commands/record.ts";
import { repeatable, withTrialFlags } from "./flags.ts";
import { inTerminal, show } from "./terminal.ts";

export function registerRecord(program: Command): void {
  const command = program
    .command("record")
    .description("bring the stored baseline up to date")
    .option("--ref <ref>", "the commit to record (default: the working tree)")
    .option("--accept <task>", "store this task's fall as its new level; may be repeated", repeatable)
    .option("--accept-all", "start every task's baseline afresh, even where most of the suite has broken");
  withTrialFlags(command).action(async (suite: string, flags: Omit<RecordOptions, "suite"> & { json?: boolean }) => {
    const { recordJob } = await import("../commands/record.ts");
    await show(await inTerminal((context) => recordJob({ ...flags, suite }, context)), flags);
  });
}
