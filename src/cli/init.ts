import { type Command, Option } from "commander";
import type { InitOptions } from "../commands/init/init.ts";

export function registerInit(program: Command): void {
  program
    .command("init")
    .description("write a suite and a workflow for this repository's skills, MCP servers and instructions")
    .option("--name <name>", "the suite's name (default: the skill's, or the repository's)")
    .option("--dir <dir>", "the suite's folder (default: suites/NAME)")
    .option("--agent <name>", "claude-code, codex, gemini or opencode (default: the first whose key is set)")
    .option("--model <name>", "the agent's model")
    .option("--base-url <url>", "a gateway in place of the model's provider")
    .addOption(new Option("--command <shell>", "an agent of your own").conflicts(["agent", "model", "baseUrl"]))
    .option("--action <owner/name@ref>", "where the workflow takes the Action from")
    .option("--no-workflow", "write only the suite")
    .option("-y, --yes", "ask nothing, and take the defaults")
    .action(async ({ yes, ...options }: InitOptions & { yes?: boolean }) => {
      const { initCommand } = await import("../commands/init/init.ts");
      const { askAtTerminal, describeFound, describeInitialised } = await import("./init-dialogue.ts");
      const done = await initCommand(options, {
        cwd: process.cwd(),
        env: process.env,
        onFound: (found) => console.log(describeFound(found)),
        ask: !yes && process.stdin.isTTY && process.stdout.isTTY ? askAtTerminal : undefined,
      });
      console.log(describeInitialised(done, process.env));
    });
}
