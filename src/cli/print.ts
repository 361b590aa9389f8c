import { join, relative } from "node:path";
import { leaves } from "../input/paths.ts";
import { FILES } from "../output/files.ts";
import type { Run } from "../output/model.ts";
import { buildScorecard } from "../scorecard/build.ts";
import { resultOf } from "../scorecard/result.ts";
import { type Screen, renderTerminal } from "../scorecard/terminal.ts";
import { jsonText } from "../text/escape.ts";

const PLAIN_WIDTH = 120;

export function printed(run: Run, json: boolean): string {
  const card = buildScorecard(run);
  if (json) return `${jsonText(resultOf(card), 2)}\n`;
  const text = renderTerminal(card, screen());
  if (run.dir === undefined) return `${text.trimEnd()}\n`;
  const report = join(run.dir, FILES.report);
  const near = relative(process.cwd(), report);
  return `${text.trimEnd()}\nReport: ${leaves(near) ? report : near}\n`;
}

export function screen(): Screen {
  const { isTTY, columns } = process.stdout;
  return { color: isTTY && process.stdout.hasColors(), width: columns || PLAIN_WIDTH };
}
