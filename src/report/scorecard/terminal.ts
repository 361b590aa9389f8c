import stringWidth from "fast-string-width";
import { bold, cyan, dim, green, red, yellow } from "yoctocolors";
import { sum } from "../../decide/stats/sums.ts";
import { terminalText, withoutCommands } from "../../lib/text/escape.ts";
import {
  type Block,
  type Line,
  type TextSpan,
  type TableBlock,
  type Tone,
  isEmpty,
  plainText,
  textOf,
} from "./document.ts";
import type { Scorecard } from "./model.ts";
import type { DisplayLimits } from "./wording/display-limits.ts";
import { outlineOf } from "./wording/outline.ts";

export interface Screen {
  color: boolean;
  /** In columns. */
  width: number;
}

type Style = (text: string) => string;

const LIMITS: DisplayLimits = { items: 20, names: 100, tasks: 30, output: 4000 };
const TONES: Record<Tone, { mark: string; style: Style }> = {
  good: { mark: "✔", style: green },
  bad: { mark: "✘", style: red },
  warn: { mark: "▲", style: yellow },
  neutral: { mark: "●", style: bold },
};
const GAP = "  ";
const NARROWEST_TEXT = 28;

/** As in the comment, a verdict shows the tasks that changed. A run with none shows them all. */
export function renderTerminal(card: Scorecard, screen: Screen): string {
  const { heading, lead, cause, changed, findings, figures, notes, tasks, closing } = outlineOf(card, LIMITS);
  const all = card.verdict === null ? tasks : [];
  return terminalOf(
    [heading, ...lead, ...cause, ...changed, ...findings, ...figures, ...all, ...notes, ...closing],
    screen,
  );
}

export function terminalOf(blocks: Block[], screen: Screen): string {
  const parts = blocks.filter((block) => !isEmpty(block)).map((block) => blockOf(block, screen));
  return withoutCommands(`${parts.join("\n\n")}\n`);
}

function blockOf(block: Block, screen: Screen): string {
  switch (block.kind) {
    case "heading": {
      const { mark, style } = TONES[block.tone];
      return paint(terminalText(`${mark} ${plainText(block.line)}`), [bold, style], screen);
    }
    case "text":
      return wrap(block.line, screen.width, screen).join("\n");
    case "small":
      return paint(wrapWords(terminalText(plainText(block.line)), screen.width), [dim], screen);
    case "list":
      return block.items.map((item) => `- ${wrap(item, screen.width - 2, screen).join("\n  ")}`).join("\n");
    case "output":
    case "diff":
      return terminalText(block.text).trimEnd().replace(/^/gm, "  │ ");
    case "table":
      return tableOf(block, screen);
    case "fold":
      return `${paint(terminalText(block.title), [dim], screen)}\n${terminalOf(block.blocks, screen).trimEnd()}`;
  }
}

/** A last column of words wraps, and where it has no room it goes under its row. */
function tableOf({ columns, rows }: TableBlock, screen: Screen): string {
  const head = columns.map(({ title }) => paint(terminalText(title).replaceAll("\n", " "), [dim], screen));
  const body = rows.map((row) => row.map((cell) => lineOf(cell, screen)));
  const widths = head.map((title, column) =>
    body.reduce((most, row) => Math.max(most, stringWidth(row[column] ?? "")), stringWidth(title)),
  );
  const fitting = widths.filter((_, column) => sum(widths.slice(0, column + 1)) + column * GAP.length <= screen.width);
  if (fitting.length > 1 && fitting.length < columns.length && columns.slice(1).every(({ numeric }) => numeric)) {
    return halves({ kind: "table", columns, rows }, fitting.length)
      .map((half) => tableOf(half, screen))
      .join("\n\n");
  }
  const wraps = columns.length > 1 && !columns.at(-1)?.numeric;
  const fixed = wraps ? widths.slice(0, -1) : widths;
  const indent = sum(fixed) + fixed.length * GAP.length;
  const limits = screen.width - indent;
  const under = limits < Math.min(NARROWEST_TEXT, widths.at(-1) ?? 0);

  const rowOf = (cells: string[]): string => {
    const padded = fixed.map((width, column) => {
      const padding = " ".repeat(width - stringWidth(cells[column] ?? ""));
      return columns[column]?.numeric ? padding + cells[column] : cells[column] + padding;
    });
    const words = wraps ? (cells.at(-1) ?? "") : "";
    if (words === "" || (under && cells === head)) return padded.join(GAP).trimEnd();
    if (under) return `${padded.join(GAP).trimEnd()}\n${wrapWords(words, screen.width - 4).replace(/^/gm, "    ")}`;
    return [...padded, wrapWords(words, limits).replaceAll("\n", `\n${" ".repeat(indent)}`)].join(GAP);
  };
  return [head, ...body].map(rowOf).join("\n");
}

/** Splits a table of figures that is too wide. Both halves have the first column. */
function halves(table: TableBlock, at: number): TableBlock[] {
  const sides = [(column: number) => column < at, (column: number) => column === 0 || column >= at];
  return sides.map((keeps) => ({
    kind: "table",
    columns: table.columns.filter((_, column) => keeps(column)),
    rows: table.rows.map((row) => row.filter((_, column) => keeps(column))),
  }));
}

function wrap(line: Line, width: number, screen: Screen): string[] {
  // A command must stay on one line to be copied.
  const endsInCode = line.findLast((span) => span !== "");
  const text = lineOf(line, screen);
  return (typeof endsInCode === "object" && "code" in endsInCode ? text : wrapWords(text, width)).split("\n");
}

/** Breaks at spaces only. The libraries that do more load Intl.Segmenter, which slows every start. */
function wrapWords(text: string, width: number): string {
  let column = 0;
  const words = text.split(" ").map((word, index) => {
    const length = stringWidth(word);
    const breaks = index > 0 && column + 1 + length > width;
    column = index === 0 || breaks ? length : column + 1 + length;
    return index === 0 ? word : `${breaks ? "\n" : " "}${word}`;
  });
  return words.join("");
}

function lineOf(line: Line, screen: Screen): string {
  const spans = line.map((span) => paint(terminalText(textOf(span)).replace(/\s/g, " "), stylesOf(span), screen));
  return spans.join("").trim();
}

function stylesOf(span: TextSpan): Style[] {
  if (typeof span === "string" || "link" in span) return [];
  return "code" in span ? [cyan] : [bold, TONES[span.tone ?? "neutral"].style];
}

function paint(text: string, styles: Style[], { color }: Screen): string {
  return color && text !== "" ? styles.reduce((painted, style) => style(painted), text) : text;
}
