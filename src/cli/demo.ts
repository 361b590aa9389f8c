import type { Command } from "commander";
import type { DemoOptions } from "../commands/demo/demo.ts";
import { EXIT } from "../commands/shared/exit.ts";
import { jsonText } from "../lib/text/escape.ts";
import { concurrencyOf } from "./flags.ts";
import { inTerminal } from "./terminal.ts";

const OPENING = `benchgate tests three changes to a sample product and its skill, in a new git repository.
The agent is scripted: it reads the skill and runs the product, but no real model is called and its usage is made up.`;

export function registerDemo(program: Command): void {
  program
    .command("demo")
    .description("try benchgate on three changes to a bundled example, with no API key")
    .option("--keep <dir>", "make the repository in this new folder, and leave it there")
    .option("--out <dir>", "keep each change's scorecard and report in this folder")
    .addOption(concurrencyOf("trials"))
    .option("--json", "print the results as JSON, by branch")
    .action(async ({ json = false, ...options }: DemoOptions & { json?: boolean }) => {
      const { demoCommand } = await import("../commands/demo/demo.ts");
      const { printed } = await import("./print.ts");
      const { resultOf } = await import("../report/scorecard/result.ts");
      if (!json) console.log(OPENING);
      const gated = await inTerminal((context) => demoCommand(options, context));
      if (json) {
        const results = gated.map(({ change, run }) => [change.branch, resultOf(run.card)]);
        console.log(jsonText(Object.fromEntries(results), 2));
      } else {
        for (const [index, { change, run }] of gated.entries()) {
          console.log(`\n── ${index + 1}. The ${change.branch} change: it ${change.what} ──\n`);
          process.stdout.write(printed(run, false));
        }
        console.log(`\n${closing(options)}`);
      }
      const asExpected = gated.every(({ change, run }) => run.card.verdict === change.expected);
      process.exitCode = asExpected ? EXIT.pass : EXIT.inconclusive;
    });
}

function closing({ keep }: DemoOptions): string {
  const next =
    keep === undefined
      ? "To try changes of your own on the example: benchgate demo --keep acme-demo"
      : `In ${keep}, edit suites/acme/skills/acme/SKILL.md and run: benchgate gate suites/acme --base main`;
  return `${next}\nTo write a suite for your own repository: benchgate init`;
}
