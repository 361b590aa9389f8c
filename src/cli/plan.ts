import type { Command } from "commander";
import type { PlanOptions } from "../commands/plan.ts";
import { concurrencyOf, withCache, withStore, withSuiteArgument } from "./flags.ts";
import { inTerminal } from "./terminal.ts";

export function registerPlan(program: Command): void {
  const command = program
    .command("plan")
    .description("forecast what the gate can catch and what it will cost, with no trial run")
    .addOption(concurrencyOf("trials"))
    .option("--json", "print the forecast as JSON");
  withCache(withStore(withSuiteArgument(command))).action(
    async (suite: string, flags: PlanOptions & { json?: boolean }) => {
      const [{ planJob }, { planBlocks }, { printBlocks }] = await Promise.all([
        import("../commands/plan.ts"),
        import("./plan-text.ts"),
        import("./blocks.ts"),
      ]);
      const plan = await inTerminal((context) => planJob({ ...flags, suite }, context));
      printBlocks(plan, planBlocks(plan), flags);
    },
  );
}
