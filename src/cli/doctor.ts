import type { Command } from "commander";
import type { DoctorOptions } from "../commands/doctor/doctor.ts";
import { withCache, withStore, withSuiteArgument } from "./flags.ts";
import { inTerminal } from "./terminal.ts";

export function registerDoctor(program: Command): void {
  const command = program
    .command("doctor")
    .description("name the tasks that no longer earn their place, and what the suite misses")
    .option("--json", "print the findings as JSON");
  withCache(withStore(withSuiteArgument(command))).action(
    async (suite: string, flags: DoctorOptions & { json?: boolean }) => {
      const [{ doctorJob }, { doctorBlocks }, { printBlocks }] = await Promise.all([
        import("../commands/doctor/doctor.ts"),
        import("../commands/doctor/text.ts"),
        import("./blocks.ts"),
      ]);
      const diagnosis = await inTerminal((context) => doctorJob({ ...flags, suite }, context));
      printBlocks(diagnosis, doctorBlocks(diagnosis), flags);
    },
  );
}
