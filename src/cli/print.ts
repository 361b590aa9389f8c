import { join, relative } from "node:path";
import { quote } from "shlex";
import { namesToAccept } from "../decide/accept.ts";
import { leaves } from "../lib/input/paths.ts";
import { jsonText } from "../lib/text/escape.ts";
import type { Published } from "../report/publish.ts";
import type { Block } from "../report/scorecard/document.ts";
import { resultOf } from "../report/scorecard/result.ts";
import { terminalOf, type Screen, renderTerminal } from "../report/scorecard/terminal.ts";
import { FILES } from "../results/files.ts";
import type { Run } from "../results/model.ts";

export { publish } from "../report/publish.ts";

const PLAIN_WIDTH = 120;
const MOST_ACCEPTED = 10;

export function printed({ card, dir }: Published, json: boolean): string {
  if (json) return `${jsonText(resultOf(card), 2)}\n`;
  const text = renderTerminal(card, screen());
  if (dir === undefined) return `${text.trimEnd()}\n`;
  const report = join(dir, FILES.report);
  const near = relative(process.cwd(), report);
  return `${text.trimEnd()}\nReport: ${leaves(near) ? report : near}\n`;
}

/** The terminal's counterpart of the comment's advice to add the label. */
export function howToAccept({ ending }: Run): string {
  const names = namesToAccept(ending.decision?.reasons ?? []);
  const flags = (names.length > MOST_ACCEPTED ? ["all"] : names).map((name) => `--accept ${quote(name)}`);
  return flags.length > 0 ? `Intended? Run it again with: --resume ${flags.join(" ")}\n` : "";
}

function screen(): Screen {
  const { isTTY, columns } = process.stdout;
  return { color: isTTY && process.stdout.hasColors(), width: columns || PLAIN_WIDTH };
}

export function printedBlocks(data: unknown, blocks: Block[], json?: boolean): string {
  return json ? `${jsonText(data, 2)}\n` : terminalOf(blocks, screen());
}
