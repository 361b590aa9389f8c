import { relative } from "node:path";
import type { Command } from "commander";
import type { HistoryOptions } from "../commands/history.ts";
import { wholeNumber, withCache, withStore } from "./flags.ts";
import { inTerminal } from "./terminal.ts";

export function registerHistory(program: Command): void {
  const command = program
    .command("history")
    .description("show trends by commit, and write them as a site, a badge and CSV")
    .argument("[suite]", "a suite's name, file or folder, where the store has several")
    .option("--out <dir>", "where the site goes", ".benchgate/history")
    .option("--last <n>", "runs to show in the terminal", wholeNumber, 20)
    .option("--json", "print the whole history as JSON instead of the table");
  withCache(withStore(command)).action(
    async (suite: string | undefined, flags: HistoryOptions & { last: number; json?: boolean }) => {
      const [{ historyJob }, { historyBlocks }, { printBlocks }] = await Promise.all([
        import("../commands/history.ts"),
        import("../report/history/terminal.ts"),
        import("./blocks.ts"),
      ]);
      const { history, page } = await inTerminal((context) => historyJob({ ...flags, suite }, context));
      printBlocks(
        history,
        [
          ...historyBlocks(history, flags.last),
          { kind: "text", line: ["Site: ", { code: relative(process.cwd(), page) }] },
        ],
        flags,
      );
    },
  );
}
