// Words with no markup yet. Markdown, the terminal and the report each escape them as they draw them.
import { oneLine } from "../../lib/text/escape.ts";

export type Tone = "good" | "bad" | "warn" | "neutral";

export type TextSpan = string | { code: string } | { strong: string; tone?: Tone } | { link: string; url: string };
export type Line = TextSpan[];

export type Block =
  | { kind: "heading"; line: Line; tone: Tone }
  | { kind: "text" | "small"; line: Line }
  | { kind: "list"; items: Line[] }
  | { kind: "output" | "diff"; text: string }
  | TableBlock
  | { kind: "fold"; title: string; blocks: Block[] };

export interface TableBlock {
  kind: "table";
  columns: { title: string; numeric?: boolean }[];
  rows: Line[][];
}

const LONGEST_NAME = 120;

/** Joins words and spans: line`Task ${code(id)} failed`. */
export function line(words: TemplateStringsArray, ...values: (TextSpan | Line | number)[]): Line {
  return words.flatMap((word, index) => {
    const value = values[index] ?? [];
    return [word, ...(Array.isArray(value) ? value : [typeof value === "number" ? String(value) : value])];
  });
}

export function code(text: string, limit = LONGEST_NAME): TextSpan {
  return { code: oneLine(text, limit) };
}

export function strong(text: string, tone?: Tone): TextSpan {
  return { strong: text, tone };
}

export function paragraph(words: Line): Block {
  return { kind: "text", line: words };
}

/** A plain sentence, where names may appear between backticks. */
export function sentence(text: string, limit = 1000): Line {
  return oneLine(text, limit)
    .split(/`([^`]+)`/)
    .map((part, index) => (index % 2 === 1 ? { code: part } : part));
}

export function joined(lines: Line[], separator: string): Line {
  return lines.flatMap((each, index) => (index === 0 ? each : [separator, ...each]));
}

/** `a, b and 3 more`. */
export function listed(items: Line[], most: number): Line {
  const shown = joined(items.slice(0, most), ", ");
  return items.length > most ? line`${shown} and ${items.length - most} more` : shown;
}

export function names(ids: string[], most: number): Line {
  return listed(
    ids.map((id) => [code(id)]),
    most,
  );
}

/** Leaves out the columns that no row fills. */
export function table(columns: TableBlock["columns"], rows: Line[][]): TableBlock {
  const filled = columns.map((_, index) => rows.some((row) => plainText(row[index] ?? []).replace("–", "") !== ""));
  const kept = (_: unknown, index: number): boolean => filled[index] ?? false;
  return { kind: "table", columns: columns.filter(kept), rows: rows.map((row) => row.filter(kept)) };
}

export function plainText(words: Line): string {
  return words.map(textOf).join("");
}

export function textOf(span: TextSpan): string {
  if (typeof span === "string") return span;
  return "code" in span ? span.code : "strong" in span ? span.strong : span.link;
}

export function isEmpty(block: Block): boolean {
  if (block.kind === "fold") return block.blocks.every(isEmpty);
  return (block.kind === "list" && block.items.length === 0) || (block.kind === "table" && block.rows.length === 0);
}
