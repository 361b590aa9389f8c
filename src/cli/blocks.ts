import { jsonText } from "../lib/text/escape.ts";
import type { Block } from "../report/scorecard/document.ts";
import { terminalOf } from "../report/scorecard/terminal.ts";
import { screen } from "./print.ts";

/** Prints a result for people, or with `--json` its data. */
export function printBlocks(data: unknown, blocks: Block[], { json }: { json?: boolean }): void {
  process.stdout.write(json ? `${jsonText(data, 2)}\n` : terminalOf(blocks, screen()));
}
