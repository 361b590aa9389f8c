import { diffArrays } from "diff";
import type { Difference } from "./difference-schema.ts";
import type { Matcher } from "./matcher.ts";
import type { Line } from "./shown.ts";

const MOST_LINES = 12;
const LONGEST_LINE = 400;
/** How far to look for the place where the two agree again. */
const LINES_COMPARED = 150;

/** The first run of lines that differ between two requests which do not match. */
export function firstDifference(matcher: Matcher, recorded: string[], now: string[]): Omit<Difference, "step"> {
  const first = recorded.findIndex((part, at) => part !== now[at]);
  const from = first < 0 ? recorded.length : first;
  const [before, after] = [recorded, now].map((parts) =>
    parts.slice(from).flatMap((part) => matcher.linesOf(part)),
  ) as [Line[], Line[]];
  const same = (one: Line | undefined, other: Line | undefined): boolean =>
    one !== undefined && other !== undefined && matcher.sameLine(one, other);
  let start = 0;
  while (same(before[start], after[start])) start++;
  const window = (lines: Line[]): Line[] => lines.slice(start, start + LINES_COMPARED);
  const comparator = (one: Line, other: Line): boolean => one.text === other.text && one.after === other.after;
  const changes = diffArrays(window(before), window(after), { comparator });
  // Marks and blank lines are the same everywhere, so they do not end a difference.
  const end = changes.findIndex(({ added, removed, value }) => !added && !removed && value.some(hasText));
  const hunk = end < 0 ? changes : changes.slice(0, end);
  const removed = hunk.flatMap((change) => (change.removed ? change.value : []));
  const added = hunk.flatMap((change) => (change.added ? change.value : []));
  const shown = [...removed, ...added].some(hasText) ? hasText : (): boolean => true;
  const texts = (lines: Line[]): string[] => lines.filter(shown).map(({ text }) => text);
  const [was, is] = [texts(removed), texts(added)];
  return { part: (added[0] ?? removed[0])?.kind ?? "message", before: excerptOf(was, is), after: excerptOf(is, was) };
}

function hasText({ after, text }: Line): boolean {
  return after !== undefined && text.trim() !== "";
}

/** A long line is shortened to the text around its first difference. */
function excerptOf(lines: string[], others: string[]): string {
  const kept = lines.slice(0, MOST_LINES).map((line, index) => {
    if (line.length <= LONGEST_LINE) return line;
    let at = 0;
    while (at < line.length && line[at] === others[index]?.[at]) at++;
    const from = Math.max(0, at - LONGEST_LINE / 2);
    const to = from + LONGEST_LINE;
    return `${from > 0 ? "…" : ""}${line.slice(from, to)}${to < line.length ? "…" : ""}`;
  });
  return [...kept, ...(lines.length > MOST_LINES ? ["…"] : [])].join("\n");
}
