import { join, relative } from "node:path";
import { leaves } from "../input/paths.ts";
import type { Published } from "../jobs/steps/publish.ts";
import { FILES } from "../output/files.ts";
import { resultOf } from "../scorecard/result.ts";
import { type Screen, renderTerminal } from "../scorecard/terminal.ts";
import { jsonText } from "../text/escape.ts";

const PLAIN_WIDTH = 120;

export function printed({ card, dir }: Published, json: boolean): string {
  if (json) return `${jsonText(resultOf(card), 2)}\n`;
  const text = renderTerminal(card, screen());
  if (dir === undefined) return `${text.trimEnd()}\n`;
  const report = join(dir, FILES.report);
  const near = relative(process.cwd(), report);
  return `${text.trimEnd()}\nReport: ${leaves(near) ? report : near}\n`;
}

export function screen(): Screen {
  const { isTTY, columns } = process.stdout;
  return { color: isTTY && process.stdout.hasColors(), width: columns || PLAIN_WIDTH };
}
