import type { Command } from "commander";
import type { SuiteOptions } from "../commands/shared/run-context.ts";
import type { Proof } from "../commands/validate/prove.ts";
import { jsonText } from "../lib/text/escape.ts";
import { withCache, withSuiteArgument } from "./flags.ts";
import { inTerminal } from "./terminal.ts";

type Flags = Pick<SuiteOptions, "cache"> & { json?: boolean; prove?: boolean };

export function registerValidate(program: Command): void {
  withCache(withSuiteArgument(program.command("validate")))
    .description("check a suite without running an agent")
    .option("--prove", "test the checks: each task must fail if the agent does nothing, and pass with its solution")
    .option("--json", "print the findings as JSON")
    .action(async (suite: string, flags: Flags) => {
      const { describeValidated, validateCommand } = await import("../commands/validate/validate.ts");
      const options = { ...flags, suite };
      const validated = await inTerminal((context) => validateCommand(options, context));
      if (!flags.json) console.log(describeValidated(validated));
      const proof = flags.prove ? await proveRubrics(options) : undefined;
      if (flags.json) console.log(jsonText({ ...validated, proof }, 2));
    });
}

async function proveRubrics(options: SuiteOptions & Flags): Promise<Proof> {
  const { describeProof, exitOfProof, prove } = await import("../commands/validate/prove.ts");
  const proof = await inTerminal((context) => prove(options, context));
  if (!options.json) console.log(describeProof(proof));
  process.exitCode = exitOfProof(proof);
  return proof;
}
