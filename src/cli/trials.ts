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
    .description("test a change against its base, and fail if the agent got worse")
    .requiredOption("--base <ref>", "the commit to compare with")
    .option("--head <ref>", "the commit to test (default: the working tree)")
    .option("--baseline <treatment>", "the treatment (agent setup) to run on the base, instead of the suite's choice")
    .option("--candidate <treatment>", "the treatment to run on the change, instead of the suite's choice")
    .addOption(
      new Option("--suite-from <side>", "which commit's tasks and gate settings to use")
        .choices(["base", "head"])
        .default("base"),
    )
    .addOption(
      new Option("--shard <k/n>", "run only the first round of trials for this share of the tasks, such as 2/8")
        .argParser(parseShard)
        .conflicts("merge"),
    )
    .option(
      "--merge <dirs...>",
      "merge the --out folders of all shards, run any follow-up trials, and give the verdict",
    )
    .option(
      "--accept <task>",
      "accept this task's regression, or `base`, `suite` or `all`; may be repeated",
      repeatable,
    );
  withTrialFlags(withSelection(command)).action(
    async (suite: string, flags: Omit<GateCommandOptions, "suite"> & { json?: boolean }) => {
      const { gateCommand } = await import("../commands/gate/gate.ts");
      const run = await inTerminal((context) => gateCommand({ ...flags, suite }, context));
      await show(run, flags);
      if (!flags.json) process.stdout.write((await import("./print.ts")).howToAccept(run));
    },
  );
}

export function registerRecord(program: Command): void {
  const command = program
    .command("record")
    .description("run the suite and update the stored baseline")
    .option("--ref <ref>", "the commit to record (default: the working tree)")
    .option("--live", "run every task live, even if it replays unchanged, to detect changes in the model")
    .option("--accept <task>", "accept this task's lower pass rate as its new baseline; may be repeated", repeatable)
    .option("--accept-all", "reset every task's baseline to this run, even if most of the suite has broken");
  withTrialFlags(command).action(async (suite: string, flags: Omit<RecordOptions, "suite"> & { json?: boolean }) => {
    const { recordCommand } = await import("../commands/record.ts");
    await show(await inTerminal((context) => recordCommand({ ...flags, suite }, context)), flags);
  });
}

export function registerRun(program: Command): void {
  const command = program
    .command("run")
    .description("score treatments (agent setups) or commits side by side")
    .option("--treatment <name>", "a treatment to run; may be repeated (default: all)", repeatable)
    .option("--ref <ref>", "a commit to run; may be repeated (default: the working tree)", repeatable)
    .option("--trials <n>", "trials per task (default: the suite's gate.trials)", wholeNumber)
    .addOption(
      new Option("--load <list>", "load test one instance of the agent at these concurrencies, such as 1,8,32")
        .argParser(concurrencies)
        .conflicts(["concurrency", "certify", "resume"]),
    )
    .addOption(
      new Option(
        "--certify",
        "exit 0 only if the pass rate's lower confidence bound meets each of gate.floors",
      ).conflicts(["task", "tag"]),
    );
  withTrialFlags(withSelection(command)).action(
    async (suite: string, flags: Omit<RunOptions, "suite"> & { json?: boolean }) => {
      const { runCommand } = await import("../commands/run.ts");
      await show(await inTerminal((context) => runCommand({ ...flags, suite }, context)), flags);
    },
  );
}
