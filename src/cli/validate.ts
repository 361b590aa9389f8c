import type { Command } from "commander";
import type { ProjectOptions } from "../jobs/project.ts";
import { withCache, withSuite } from "./flags.ts";
import { inTerminal } from "./terminal.ts";

type Flags = Pick<ProjectOptions, "cache"> & { json?: boolean };

export function registerValidate(program: Command): void {
  withCache(withSuite(program.command("validate")))
    .description("check a suite without running an agent")
    .option("--json", "print the findings as JSON")
    .action(async (suite: string, flags: Flags) => {
      const { describeValidated, validateJob } = await import("../jobs/validate.ts");
      const validated = await inTerminal((context) => validateJob({ ...flags, suite }, context));
      process.stdout.write(`${flags.json ? JSON.stringify(validated, null, 2) : describeValidated(validated)}\n`);
    });
}
