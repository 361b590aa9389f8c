import { type Command, InvalidArgumentError, Option } from "commander";
import type { BisectOptions } from "../commands/bisect/bisect.ts";
import { EXIT } from "../commands/shared/exit.ts";
import { DEFAULT_TRIALS, MOST_TRIALS } from "../decide/bisect/limits.ts";
import { type Flags, concurrencyOf, wholeNumber, withCache, withStoreFolder, withSuiteArgument } from "./flags.ts";
import { inTerminal, showBlocks } from "./terminal.ts";

export function registerBisect(program: Command): void {
  const command = withSuiteArgument(program.command("bisect"))
    .description("find the hunk of a change that made a task worse")
    .requiredOption("--base <ref>", "the commit to compare with")
    .requiredOption("--task <id>", "the task that regressed")
    .option("--head <ref>", "the commit to split (default: the working tree)")
    .option("--baseline <treatment>", "another treatment for the baseline")
    .option("--candidate <treatment>", "another treatment for the candidate")
    .addOption(new Option("--suite-from <side>", "whose task is run").choices(["base", "head"]).default("base"))
    .option(
      "--max-trials <n>",
      `the most live trials (default: ${DEFAULT_TRIALS}, or the suite's budget if lower)`,
      trialLimit,
    )
    .option("--live", "replay nothing")
    .option("--out <dir>", "where the log and the transcripts go", ".benchgate/bisect")
    .option("--json", "print the result as JSON");
  withCache(withStoreFolder(command))
    .addOption(concurrencyOf("the most trials"))
    .option("--resume", "go on from the log in --out")
    .action(async (suite: string, flags: Flags<BisectOptions>) => {
      const { bisectCommand } = await import("../commands/bisect/bisect.ts");
      const { describeBisection } = await import("../commands/bisect/text.ts");
      const found = await inTerminal((context) => bisectCommand({ ...flags, suite }, context));
      await showBlocks(found, describeBisection(found), flags);
      process.exitCode = found.result === "open" ? EXIT.inconclusive : EXIT.pass;
    });
}

function trialLimit(text: string): number {
  if (wholeNumber(text) > MOST_TRIALS) throw new InvalidArgumentError(`Expected at most ${MOST_TRIALS}.`);
  return Number(text);
}
