import { type Command, Option } from "commander";
import type { RecordOptions } from "../commands/record.ts";
import type { RunOptions } from "../commands/run.ts";
import type { GateCommandOptions } from "../commands/shared/options.ts";
import { parseShard } from "../results/shard.ts";
import { concurrencies, repeatable, wholeNumber, withSelection, withTrialFlags } from "./flags.ts";
import { inTerminal, show } from "./terminal.ts";

export function registerGate(program: Command): void {
  const command = program
    .command("gate")
    .description("decide whether a change made agents worse")
    .requiredOption("--base <ref>", "the commit to compare with")
    .option("--head <ref>", "the commit to judge (default: the working tree)")
    .option("--baseline <treatment>", "another treatment for the baseline")
    .option("--candidate <treatment>", "another treatment for the candidate")
    .addOption(
      new Option("--suite-from <side>", "whose tasks and policy decide").choices(["base", "head"]).default("base"),
    )
    .addOption(
      new Option("--shard <k/n>", "only screen this share of the tasks").argParser(parseShard).conflicts("merge"),
    )
    .option("--merge <dirs...>", "join the --out folders of every shard, confirm and decide")
    .option(
      "--accept <task>",
      "let this task's regression pass, or `base`, `suite` or `all`; may be repeated",
      repeatable,
    );
  withTrialFlags(withSelection(command)).action(
    async (suite: string, flags: Omit<GateCommandOptions, "suite"> & { json?: boolean }) => {
      const { gateCommand } = await import("../commands/gate/gate.ts");
      await show(await inTerminal((context) => gateCommand({ ...flags, suite }, context)), flags);
    },
  );
}

export function registerRecord(program: Command): void {
  const command = program
    .command("record")
    .description("bring the stored baseline up to date")
    .option("--ref <ref>", "the commit to record (default: the working tree)")
    .option("--live", "give every task a live trial, even where its recordings still hold, to watch for drift")
    .option("--accept <task>", "store this task's fall as its new level; may be repeated", repeatable)
    .option("--accept-all", "start every task's baseline afresh, even where most of the suite has broken");
  withTrialFlags(command).action(async (suite: string, flags: Omit<RecordOptions, "suite"> & { json?: boolean }) => {
    const { recordCommand } = await import("../commands/record.ts");
    await show(await inTerminal((context) => recordCommand({ ...flags, suite }, context)), flags);
  });
}

export function registerRun(program: Command): void {
  const command = program
    .command("run")
    .description("score treatments or versions side by side")
    .option("--treatment <name>", "a treatment to run; may be repeated (default: all)", repeatable)
    .option("--ref <ref>", "a commit to run; may be repeated (default: the working tree)", repeatable)
    .option("--trials <n>", "trials a task (default: the suite's gate.trials)", wholeNumber)
    .addOption(
      new Option("--load <list>", "run at these concurrencies against one instance, such as 1,8,32")
        .argParser(concurrencies)
        .conflicts(["concurrency", "certify", "resume"]),
    )
    .addOption(
      new Option("--certify", "exit 0 only where each floor's lower confidence bound clears it").conflicts([
        "task",
        "tag",
      ]),
    );
  withTrialFlags(withSelection(command)).action(
    async (suite: string, flags: Omit<RunOptions, "suite"> & { json?: boolean }) => {
      const { runCommand } = await import("../commands/run.ts");
      await show(await inTerminal((context) => runCommand({ ...flags, suite }, context)), flags);
    },
  );
}
