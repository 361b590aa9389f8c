// Text from users and agents stays text. The browser bundles use this too, so it imports nothing of Node's.
import stripAnsi from "strip-ansi";
import { clip } from "./cut.ts";

// Controls but for tab and newline, marks that reorder text, half surrogates, and what XML forbids.
const UNPRINTABLE = /[^\P{Cc}\t\n]|[\p{Cs}\u202A-\u202E\u2066-\u2069\uFFFE\uFFFF]/gu;

// GitHub acts on these after it has undone backslashes, so only a code span keeps them inert:
// mentions and addresses, references to issues, links, emoji codes, and workflow commands.
const LIVE_WORD = /@\w|#\d|GH-\d|:\/\/|www\.|::|:[a-z+-][\w+-]{0,40}:/i;

/** Without colour codes, and with every other control character made visible. Lines and tabs are kept. */
export function printable(text: string): string {
  return stripAnsi(text)
    .replace(/\r\n?|[\u2028\u2029]/g, "\n")
    .replace(UNPRINTABLE, (character) => {
      const code = character.charCodeAt(0);
      return code < 0x20 ? String.fromCharCode(0x2400 + code) : "\uFFFD";
    });
}

/** Printable, on one line, and at most `limit` characters long. */
export function oneLine(text: string, limit = Infinity): string {
  return clip(printable(text).replace(/\s+/g, " ").trim(), limit);
}

/** Safe to print: it cannot steer a terminal, nor be read as a workflow command by a CI runner. */
export function terminalText(text: string): string {
  return withoutCommands(printable(text));
}

/** For text that has been joined, wrapped or coloured since `terminalText`, which can form a command anew. */
export function withoutCommands(text: string): string {
  return text.replace(/^([^\S\n]*)::/gm, "$1\\::").replaceAll("##[", "##\\[");
}

/** For a paragraph, heading or list item of GitHub's Markdown. In a table, pass the result through `markdownCell`. */
export function markdownText(text: string): string {
  return printable(text)
    .replace(/\s+/g, " ")
    .replace(/\S+/g, (word) => (LIVE_WORD.test(word) ? markdownCode(word) : escapeWord(word)))
    .replace(/^( ?)([#+-]+)(?= |$)/, "$1\\$2")
    .replace(/^( ?\d+)([.)])(?= |$)/, "$1\\$2");
}

export function markdownCode(text: string): string {
  const line = oneLine(text) || " ";
  const fence = fenceFor(line, 1);
  const padding = line.includes("`") ? " " : "";
  return `${fence}${padding}${line}${padding}${fence}`;
}

/** Makes finished Markdown fit a table's cell, where a bar ends the cell even inside a code span. */
export function markdownCell(markdown: string): string {
  // Parsers disagree on a bar after a backslash, so a word joiner parts the two.
  return markdown.replaceAll("\\|", "\\\u2060|").replaceAll("|", "\\|");
}

export function markdownBlock(text: string, language: "text" | "diff" = "text"): string {
  const lines = terminalText(text).trimEnd();
  const fence = fenceFor(lines, 3);
  return `${fence}${language}\n${lines}\n${fence}`;
}

/** JSON that is safe to print in a CI log and to place in a page's script element. It parses to the same value. */
export function jsonText(value: unknown, indent?: number): string {
  return JSON.stringify(value, null, indent).replace(
    /<|#(?=#\[)|[\u007F-\u009F\u2028-\u202E\u2066-\u2069]/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

function escapeWord(word: string): string {
  return word
    .replace(/[\\`*[\]~]|\$(?!\d)|(?<![\p{L}\d])_|_(?![\p{L}\d])/gu, "\\$&")
    .replaceAll("&", "&amp;")
    .replaceAll("<", "&lt;")
    .replaceAll(">", "&gt;");
}

function fenceFor(text: string, shortest: number): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0);
  return "`".repeat(Math.max(shortest, longest + 1));
}
