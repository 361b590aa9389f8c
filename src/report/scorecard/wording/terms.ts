import { type Block, type TableBlock, plainText } from "../document.ts";
import { STATUS_WORDS } from "../metrics.ts";

/** The words that need explaining wherever a table shows them. */
const TERMS = new Map([
  ["score", "the mean partial credit per trial"],
  ["steps", "tool calls per trial"],
  ["friction", "failed, repeated or refused tool calls per trial"],
  ["fallback", "how often the agent handed the task to a person"],
  ["replayed", "rerun against recorded model replies, and nothing differed"],
  ...(["suspect", "undecided", "drifted", "unguarded"] as const).map(
    (status) => [status, STATUS_WORDS[status].meaning] as const,
  ),
]);

/** "Friction: failed, … . Fallback: … ." for those of the words that need it. */
export function definitionsOf(words: string[]): string {
  return [...TERMS]
    .filter(([term]) => words.includes(term))
    .map(([term, meaning]) => `${term.charAt(0).toUpperCase()}${term.slice(1)}: ${meaning}.`)
    .join(" ");
}

/** The table, and under it what its column titles and statuses mean. */
export function withDefinitions(table: TableBlock): Block[] {
  const titles = table.columns.map(({ title }) => title);
  const statuses = table.rows.map((row) => plainText(row[titles.indexOf("status")] ?? []));
  const text = definitionsOf([...titles, ...statuses]);
  return text === "" ? [table] : [table, { kind: "small", line: [text] }];
}
