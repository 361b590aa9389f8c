import escapeHtml from "escape-html";
import { markdownBlock, markdownCell, markdownCode, markdownText, oneLine } from "../../lib/text/escape.ts";
import { plural } from "../../lib/text/format.ts";
import { type Block, type Line, type TextSpan, type TableBlock, type Tone, isEmpty, paragraph } from "./document.ts";
import type { Scorecard } from "./model.ts";
import type { DisplayLimits } from "./wording/display-limits.ts";
import { type Links, type Outline, foldTitle, isCleanPass, onlyTasksRegressed, outlineOf } from "./wording/outline.ts";

/** GitHub takes 65,536 characters, and whoever posts the comment adds a marker. */
const DEFAULT_LIMIT = 64_000;

/** What is dropped, in order: the table of all tasks, then detail, and last the names of what regressed. */
const SHRINKING_LIMITS: DisplayLimits[] = [
  { items: 20, names: Infinity, tasks: 300, output: 4000 },
  { items: 20, names: Infinity, tasks: 100, output: 2000 },
  { items: 10, names: Infinity, tasks: 20, output: 1000 },
  { items: 3, names: Infinity, tasks: 0, output: 400 },
  ...[2000, 1000, 500, 200, 50, 10].map((names) => ({ items: 3, names, tasks: 0, output: 400 })),
];
const SMALLEST_LIMITS: DisplayLimits = { items: 1, names: 3, tasks: 0, output: 200 };

const ICONS: Record<Tone, string> = { good: "✅", bad: "❌", warn: "⚠️", neutral: "⚪" };

/** The comment. `limit` is in bytes, so it applies however characters are counted. */
export function renderMarkdown(card: Scorecard, options: Links & { limit?: number } = {}): string {
  const { limit = DEFAULT_LIMIT } = options;
  const fits = (text: string): boolean => Buffer.byteLength(text) <= limit;
  const blocksIn = (limits: DisplayLimits): Block[] =>
    arrange(card, outlineOf(card, { ...limits, sentences: 3 }, options));
  for (const limits of SHRINKING_LIMITS) {
    const text = markdownOf(blocksIn(limits));
    if (fits(text)) return text;
  }
  const blocks = blocksIn(SMALLEST_LIMITS);
  while (blocks.length > 1 && !fits(markdownOf(blocks))) blocks.pop();
  return markdownOf(blocks);
}

export function markdownOf(blocks: Block[]): string {
  const parts = blocks.filter((block) => !isEmpty(block)).map(blockOf);
  return `${parts.join("\n\n")}\n`;
}

function arrange(card: Scorecard, outline: Outline): Block[] {
  const { heading, lead, cause, changed, findings, figures, notes, tasks, breakdown, conditions, closing } = outline;
  const fold = (title: string, ...parts: Block[][]): Block => ({ kind: "fold", title, blocks: parts.flat() });
  const top = [heading, ...lead, ...cause, ...changed, ...findings];
  const details = [figures, notes, tasks, breakdown, [paragraph(["Conditions:"])], conditions];
  if (card.kind === "gate" && isCleanPass(card)) return [...top, fold(foldTitle(card), ...details, closing)];
  if (card.kind === "gate" && onlyTasksRegressed(card)) return [...top, fold(foldTitle(card), ...details), ...closing];
  const allTasks = card.tasks.length === 1 ? "The task" : `All ${plural(card.tasks.length, "task")}`;
  const folds = card.spent.trials > 0 ? [fold(allTasks, tasks, breakdown), fold("Conditions", conditions)] : [];
  return [...top, ...figures, ...notes, ...folds, ...closing];
}

function blockOf(block: Block): string {
  switch (block.kind) {
    case "heading":
      return `### ${ICONS[block.tone]} ${lineOf(block.line)}`;
    case "text":
      return lineOf(block.line);
    case "small":
      return `<sub>${lineOf(block.line)}</sub>`;
    case "list":
      return block.items.map((item) => `- ${lineOf(item)}`).join("\n");
    case "output":
      return markdownBlock(block.text);
    case "diff":
      return markdownBlock(block.text, "diff");
    case "table":
      return tableOf(block);
    case "fold":
      return `<details><summary>${summaryOf(block.title)}</summary>\n\n${markdownOf(block.blocks)}\n</details>`;
  }
}

function tableOf({ columns, rows }: TableBlock): string {
  const row = (cells: Line[]): string => `| ${cells.map((cell) => markdownCell(lineOf(cell))).join(" | ")} |`;
  const rule = `|${columns.map(({ numeric }) => (numeric ? "--:" : "---")).join("|")}|`;
  return [row(columns.map(({ title }) => [title])), rule, ...rows.map(row)].join("\n");
}

/** Markdown is not read in a summary, and only a code element keeps a mention in it inert. */
function summaryOf(title: string): string {
  return escapeHtml(oneLine(title)).replace(/\S*(?:@|(?<!&)#|:\S|www\.)\S*/g, "<code>$&</code>");
}

function lineOf(line: Line): string {
  // Words are escaped in whole runs, since two harmless pieces can join into a mention.
  const spans: TextSpan[] = [];
  for (const span of line) {
    const last = spans.at(-1);
    if (typeof span === "string" && typeof last === "string") spans[spans.length - 1] = last + span;
    else if (span !== "") spans.push(span);
  }
  // Code spans that touch would run into one another.
  return spans
    .map(spanOf)
    .map((text, index, all) => (text.startsWith("`") && all[index - 1]?.endsWith("`") ? ` ${text}` : text))
    .join("")
    .trim();
}

function spanOf(span: TextSpan): string {
  if (typeof span === "string") return markdownText(span);
  if ("code" in span) return markdownCode(span.code);
  if ("strong" in span) return `**${markdownText(span.strong)}**`;
  return `[${markdownText(span.link)}](${span.url.replace(/[\s()<>]/g, (mark) => `%${mark.charCodeAt(0).toString(16).padStart(2, "0")}`)})`;
}
