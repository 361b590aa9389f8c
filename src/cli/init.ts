import { type Command, Option } from "commander";
import type { InitOptions } from "../commands/init/init.ts";
import { withCache } from "./flags.ts";
import { inTerminal } from "./terminal.ts";

export function registerInit(program: Command): void {
  withCache(program.command("init"))
    .description("write a suite and a workflow for this repository's skills, plugins, evals and MCP servers")
    .option("--name <name>", "the suite's name (default: the skill's, or the repository's)")
    .option("--dir <dir>", "the suite's folder (default: suites/NAME)")
    .option("--agent <name>", "claude-code, codex, gemini, opencode or copilot (default: the first whose key is set)")
    .option("--model <name>", "the agent's model")
    .option("--base-url <url>", "the URL of a gateway to use instead of the model's provider")
    .addOption(
      new Option("--command <shell>", "the command that runs your own agent").conflicts(["agent", "model", "baseUrl"]),
    )
    .option("--action <owner/name@ref>", "the workflow's `uses:` value for the benchgate Action")
    .option("--no-workflow", "write only the suite")
    .option("-y, --yes", "use the defaults without asking")
    .action(async ({ yes, cache, ...options }: InitOptions & { yes?: boolean; cache: string }) => {
      const { checkCreated, initCommand, secretsNeeded } = await import("../commands/init/init.ts");
      const { askAtTerminal, describeChecked, describeFound, describeNext, describeWritten } =
        await import("./init-dialogue.ts");
      const done = await initCommand(options, {
        cwd: process.cwd(),
        env: process.env,
        onFound: (found) => console.log(describeFound(found)),
        ask: !yes && process.stdin.isTTY && process.stdout.isTTY ? askAtTerminal : undefined,
        secretsOfKept: (suite) => inTerminal((context) => secretsNeeded({ suite, cache }, context)),
      });
      console.log(describeWritten(done));
      for (const suite of done.created) {
        console.log(describeChecked(await inTerminal((context) => checkCreated({ suite, cache }, context))));
      }
      console.log(describeNext(done, process.env));
    });
}
