import { clipMiddle } from "../../../lib/text/cut.ts";
import { plural } from "../../../lib/text/format.ts";
import { type Block, type Line, paragraph } from "../document.ts";

/** How much of each long part is shown. */
export interface DisplayLimits {
  /** Rows of the table of changed tasks, and items of any list. */
  items: number;
  /** Up to this many regressed tasks get a sentence each, instead of that table. */
  sentences?: number;
  /** Regressed tasks that get no row, and are only named. */
  names: number;
  /** Rows of the table of all tasks. */
  tasks: number;
  /** Characters of a program's output. */
  output: number;
}

export function output(text: string, limits: DisplayLimits): Block {
  return { kind: "output", text: clipMiddle(text, limits.output) };
}

export function titled(title: Line, items: Line[], limits: DisplayLimits): Block[] {
  return items.length > 0 ? [paragraph(title), list(items, limits)] : [];
}

export function list(items: Line[], limits: DisplayLimits): Block {
  return { kind: "list", items: truncated(items, limits) };
}

export function truncated(lines: Line[], { items }: DisplayLimits): Line[] {
  return lines.length > items ? [...lines.slice(0, items), [`… and ${lines.length - items} more.`]] : lines;
}

export function leftOut(count: number, thing: string): Block[] {
  return count > 0 ? [{ kind: "small", line: [`${plural(count, `more ${thing}`)} in the report.`] }] : [];
}
