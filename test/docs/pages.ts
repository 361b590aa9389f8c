import { readFileSync } from "node:fs";
import { join } from "node:path";
import { type Tokens, marked } from "marked";
import { globSync } from "tinyglobby";
import { ROOT } from "../support/cli.ts";

export const PAGES = ["README.md", "CONTRIBUTING.md", "SECURITY.md", ...globSync("docs/**/*.md", { cwd: ROOT }).sort()];

/** The one block of a page that holds `part`. docs.test.ts finds these calls, so give both as plain strings. */
export function example(page: string, part: string) {
  const found = blocksOf(page).filter(({ text }) => text.includes(part));
  if (found.length !== 1) throw new Error(`${page} has ${found.length} blocks with "${part}"`);
  return found[0].text;
}

/** A fence may say more than its language: `sh exit=1` must exit so, and `yaml file=PATH` is written before what follows. */
export function blocksOf(page: string) {
  return tokensOf<Tokens.Code>(page, "code").map(({ lang = "", text }) => {
    const [language, ...words] = lang.split(" ");
    const { file, exit = 0 } = Object.fromEntries(words.map((word) => word.split("=")));
    return { language, text, file: file as string | undefined, exit: Number(exit) };
  });
}

/** A block's lines, without prompts and comments. */
export function commandsIn(block: string) {
  return block.split("\n").map((line) => line.replace(/^\$ /, "").replace(/\s+#.*/, ""));
}

/** Every command and name that a page sets as code, in its text or in a shell's block. */
export function codeOf(page: string) {
  const shell = blocksOf(page).filter(({ language }) => language === "sh" || language === "console");
  return [
    ...tokensOf<Tokens.Codespan>(page, "codespan").map(({ text }) => text),
    ...shell.flatMap(({ text }) => commandsIn(text)),
  ];
}

/** The rows of the first table, after a heading, whose first column has that title. */
export function tableOf(page: string, heading: string, title: string) {
  const tokens = lex(page);
  const start = tokens.findIndex((token) => token.type === "heading" && token.text === heading);
  const table = tokens.slice(start).find((token) => token.type === "table" && token.header[0].text === title);
  if (start < 0 || !table) throw new Error(`${page} has no table of "${title}" under "${heading}"`);
  return (table as Tokens.Table).rows.map((row) => row.map(({ text }) => text));
}

/** The names that one column of a table sets as code, sorted. */
export function namesIn(rows: string[][], column = 0) {
  return [...new Set(rows.flatMap((row) => [...row[column].matchAll(/`(.+?)`/g)].map(([, name]) => name)))].sort();
}

export function tokensOf<Token>(page: string, type: string) {
  const found: Token[] = [];
  void marked.walkTokens(lex(page), (token) => {
    if (token.type === type) found.push(token as Token);
  });
  return found;
}

function lex(page: string) {
  return marked.lexer(readFileSync(join(ROOT, page), "utf8"));
}
