import { type Command, Option } from "commander";
import type { GateOptions } from "../commands/shared/options.ts";
import { parseShard } from "../results/shard.ts";
import { withTrialFlags } from "./flags.ts";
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
    .option("--merge <dirs...>", "join the --out folders of every shard, confirm and decide");
  withTrialFlags(command).action(async (suite: string, flags: Omit<GateOptions, "suite"> & { json?: boolean }) => {
    const { gateJob } = await import("../commands/gate/gate.ts");
    await show(await inTerminal((context) => gateJob({ ...flags, suite }, context)), flags);
  });
}
