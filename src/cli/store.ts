import type { Command } from "commander";
import type { StoreSyncOptions } from "../commands/store.ts";
import { withStore, withStoreFolder } from "./flags.ts";
import { inTerminal } from "./terminal.ts";

export function registerStore(program: Command): void {
  const store = program.command("store").description("share baselines and history through a git branch");

  withRemote(withStore(store.command("pull")))
    .description("add the branch's newest runs to the store's folder")
    .option("--all", "fetch every run of every branch, for history and doctor")
    .action(async (flags: StoreSyncOptions) => {
      const { pullCommand } = await import("../commands/store.ts");
      await say("Pulled", await inTerminal((context) => pullCommand(flags, context)));
    });

  withRemote(withStoreFolder(store.command("push")))
    .description("add the folder's runs to the branch")
    .action(async (flags: StoreSyncOptions) => {
      const { pushCommand } = await import("../commands/store.ts");
      await say("Pushed", await inTerminal((context) => pushCommand(flags, context)));
    });
}

function withRemote(command: Command): Command {
  return command
    .option("--remote <remote>", "a remote's name or a git URL", "origin")
    .option("--store-branch <name>", "the branch that holds the store", "benchgate-data");
}

async function say(what: string, runs: number): Promise<void> {
  const { plural } = await import("../lib/text/format.ts");
  process.stdout.write(`${what} ${plural(runs, "new run")}.\n`);
}
