import { type Command, InvalidArgumentError, Option } from "commander";
import type { BisectOptions } from "../commands/bisect/bisect.ts";
import { EXIT } from "../commands/shared/exit.ts";
import { DEFAULT_TRIALS, MOST_TRIALS } from "../decide/bisect/limits.ts";
import { type Flags, concurrencyOf, wholeNumber, withCache, withStore, withSuiteArgument } from "./flags.ts";
import { inTerminal, showBlocks } from "./terminal.ts";

export function registerBisect(program: Command): void {
  const command = withSuiteArgument(program.command("bisect"))
    .description("find the hunk of a change that made a task worse")
    .requiredOption("--base <ref>", "the commit to compare with")
    .requiredOption("--task <id>", "the task that regressed")
    .option("--head <ref>", "the commit to split (default: the working tree)")
    .option("--baseline <treatment>", "the treatment (agent setup) to run on the base, instead of the suite's choice")
    .option("--candidate <treatment>", "the treatment to run on the change, instead of the suite's choice")
    .addOption(
      new Option("--suite-from <side>", "which commit's version of the task to run")
        .choices(["base", "head"])
        .default("base"),
    )
    .option(
      "--max-trials <n>",
      `the maximum number of live trials (default: ${DEFAULT_TRIALS}, or the suite's budget if lower)`,
      trialLimit,
    )
    .option("--live", "run every trial live, with no replay")
    .option("--out <dir>", "the folder for the log and the transcripts", ".benchgate/bisect")
    .option("--json", "print the result as JSON");
  withCache(withStore(command))
    .addOption(concurrencyOf("the most trials"))
    .option("--resume", "continue an interrupted run from its log in --out")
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
