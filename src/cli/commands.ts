import type { Command } from "commander";

/** Each command imports its job only when it runs, so that `--help` and `--version` start fast. */
export const COMMANDS: ((program: Command) => void)[] = [];
