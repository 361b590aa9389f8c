import { relative } from "node:path";
import type { Command } from "commander";
import type { DoctorOptions } from "../commands/doctor/doctor.ts";
import type { HistoryOptions } from "../commands/history.ts";
import type { PlanOptions } from "../commands/plan.ts";
import type { Block } from "../report/scorecard/document.ts";
import { type Flags, concurrencyOf, withCache, withStore, withSuiteArgument, wholeNumber } from "./flags.ts";
import { inTerminal, showBlocks } from "./terminal.ts";

export function registerDoctor(program: Command): void {
  const command = program
    .command("doctor")
    .description("find flaky, too easy and costly tasks, leaked answers, and untested skills and tools")
    .option("--json", "print the findings as JSON");
  withCache(withStore(withSuiteArgument(command))).action(async (suite: string, flags: Flags<DoctorOptions>) => {
    const { doctorCommand } = await import("../commands/doctor/doctor.ts");
    const { doctorBlocks } = await import("../commands/doctor/text.ts");
    const diagnosis = await inTerminal((context) => doctorCommand({ ...flags, suite }, context));
    await showBlocks(diagnosis, doctorBlocks(diagnosis), flags);
  });
}

export function registerHistory(program: Command): void {
  const command = program
    .command("history")
    .description("show trends by commit, and write them as a site, a badge and CSV")
    .argument("[suite]", "a suite's name, file or folder, if the store has several")
    .option("--out <dir>", "the folder to write the site to", ".benchgate/history")
    .option("--last <n>", "runs to show in the terminal", wholeNumber, 20)
    .option("--json", "print the whole history as JSON instead of the table");
  withCache(withStore(command)).action(
    async (suite: string | undefined, flags: Flags<HistoryOptions> & { last: number }) => {
      const { historyCommand } = await import("../commands/history.ts");
      const { historyBlocks } = await import("../report/history/terminal.ts");
      const { history, page } = await inTerminal((context) => historyCommand({ ...flags, suite }, context));
      const site: Block = { kind: "text", line: ["Site: ", { code: relative(process.cwd(), page) }] };
      await showBlocks(history, [...historyBlocks(history, flags.last), site], flags);
    },
  );
}

export function registerPlan(program: Command): void {
  const command = program
    .command("plan")
    .description("estimate what the gate can catch and what it will cost, without running a trial")
    .addOption(concurrencyOf("trials"))
    .option("--json", "print the forecast as JSON");
  withCache(withStore(withSuiteArgument(command))).action(async (suite: string, flags: Flags<PlanOptions>) => {
    const { planCommand } = await import("../commands/plan.ts");
    const { planBlocks } = await import("./plan-text.ts");
    const plan = await inTerminal((context) => planCommand({ ...flags, suite }, context));
    await showBlocks(plan, planBlocks(plan), flags);
  });
}
