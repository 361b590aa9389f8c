import type { Command } from "commander";
import type { RegradeOptions } from "../commands/regrade/regrade.ts";
import { EXIT } from "../commands/shared/exit.ts";
import { DEFAULT_OUT, concurrencyOf, withCache, withOutput, withSuiteArgument } from "./flags.ts";
import { inTerminal, show } from "./terminal.ts";

export function registerRegrade(program: Command): void {
  const command = withSuiteArgument(program.command("regrade"))
    .description("apply a changed rubric to saved trials, with no agent run")
    .argument("[run]", "the run's folder", DEFAULT_OUT)
    .addOption(concurrencyOf("trials graded"));
  withCache(withOutput(command)).action(
    async (suite: string, folder: string, flags: Omit<RegradeOptions, "suite" | "run"> & { json?: boolean }) => {
      const { regradeJob } = await import("../commands/regrade/regrade.ts");
      const { run, inFull } = await inTerminal((context) => regradeJob({ ...flags, suite, run: folder }, context));
      await show(run, flags);
      if (!inFull) process.exitCode = EXIT.inconclusive;
    },
  );
}
