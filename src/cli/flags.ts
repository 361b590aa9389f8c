import { homedir } from "node:os";
import { join } from "node:path";
import { type Command, InvalidArgumentError, Option } from "commander";

/** What commander hands to an action: the command's options, less those that come as arguments. */
export type Flags<Options> = Omit<Options, "suite" | "path" | "paths" | "file" | "run"> & { json?: boolean };

export const DEFAULT_OUT = ".benchgate/out";

export function withSuiteArgument(command: Command): Command {
  return command.argument("<suite>", "a suite file or its folder");
}

export function withOutput(command: Command): Command {
  return command
    .option("--out <dir>", "the folder for the log, the scorecard and the report", DEFAULT_OUT)
    .option("--json", "print result.json instead of the scorecard");
}

export function withStoreFolder(command: Command): Command {
  return command.option("--store <dir>", "where baselines and history are kept", ".benchgate/store");
}

export function withStore(command: Command): Command {
  return withStoreFolder(command).option("--branch <name>", "the base branch, if the store has several");
}

export function withCache(command: Command): Command {
  const cache = join(process.env["XDG_CACHE_HOME"] || join(homedir(), ".cache"), "benchgate");
  return command.option(
    "--cache <dir>",
    "where downloaded repositories, installed agents and recordings are kept",
    cache,
  );
}

/** The suite and every flag of `TrialOptions`. */
export function withTrialFlags(command: Command): Command {
  return withCache(withStore(withOutput(withSuiteArgument(command))))
    .addOption(concurrencyOf("trials"))
    .option("--resume", "continue an interrupted run from its log in --out");
}

export function withSelection(command: Command): Command {
  return command
    .option("--task <id>", "only this task, where * matches any text; may be repeated", repeatable)
    .option("--tag <tag>", "only the tasks with this tag or skill; may be repeated", repeatable);
}

export function concurrencyOf(what: string): Option {
  return new Option("--concurrency <n>", `${what} at a time (default: the suite's)`).argParser(wholeNumber);
}

export function wholeNumber(text: string): number {
  if (!/^[1-9]\d{0,8}$/.test(text)) throw new InvalidArgumentError("Expected a whole number of 1 or more.");
  return Number(text);
}

/** In rising order. */
export function concurrencies(text: string): number[] {
  const all = text.split(",").map(Number);
  if (all.every((each) => Number.isInteger(each) && each >= 1 && each <= 1024))
    return [...new Set(all)].sort((a, b) => a - b);
  throw new InvalidArgumentError("Expected whole numbers from 1 to 1024, such as 1,8,32.");
}

export function repeatable(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

/** For commands that read other tools' results. */
export function withScores(command: Command): Command {
  return command
    .option("--score <name>", "the Inspect score or Harbor reward that decides (default: reward, or the first)")
    .option("--pass-at <n>", "the lowest score that counts as a pass (default: 1)", numberIn(-Infinity, Infinity));
}

/** Takes `0.05` or `5%`, above `low` and up to `high`. */
export function numberIn(low: number, high: number): (text: string) => number {
  return (text) => {
    const value = /^-?\d*\.?\d+%?$/.test(text) ? Number.parseFloat(text) / (text.endsWith("%") ? 100 : 1) : Number.NaN;
    if (value > low && value <= high) return value;
    throw new InvalidArgumentError(
      `Expected a number${Number.isFinite(low) ? ` above ${low} and up to ${high}, or a percentage with its % sign` : ""}.`,
    );
  };
}
