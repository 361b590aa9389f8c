#!/usr/bin/env node
import { Command, CommanderError } from "commander";
import { EXIT, explain, refuseUnsupported } from "../commands/shared/exit.ts";
import { terminalText } from "../lib/text/escape.ts";
import { VERSION } from "../version.ts";
import { COMMANDS } from "./commands.ts";

const program = new Command("benchgate")
  .description("Runs agent tasks on a change and on its base, and fails if the agent got worse.")
  .version(VERSION)
  .showHelpAfterError("Add --help to see the usage.")
  .hook("preAction", () => refuseUnsupported())
  .exitOverride();
for (const register of COMMANDS) register(program);

// A reader that stops early, such as `head`, must not change the exit code.
for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});

// Node's own exit code for a crash is 1, which would read as a regression.
process.on("uncaughtException", (error) => process.exit(fail(error)));

try {
  await program.parseAsync();
} catch (error) {
  process.exitCode = fail(error);
}

function fail(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT.pass : EXIT.input;
  const { code, message } = explain(error);
  process.stderr.write(`${terminalText(message)}\n`);
  return code;
}
