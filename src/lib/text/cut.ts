export const GAP = "\n[… cut by benchgate …]\n";
/** Longer than any one word of a secret, in any encoding. */
const LONGEST_WORD = 8192;

export function clip(text: string, limit: number): string {
  return text.length <= limit ? text : `${text.slice(0, Math.max(0, limit - 1)).replace(/\p{Cs}$/u, "")}…`;
}

/** What follows an error's first line is a stack trace, with the paths of another machine. */
export function firstLine(text: string, limit = 300): string {
  return clip((text.trim().split("\n", 1)[0] ?? "").trim(), limit);
}

/** For showing a program's output, whose cause is usually near an end. Before redaction, use `excerpt`. */
export function clipMiddle(text: string, limit: number): string {
  if (text.length <= limit) return text;
  const head = Math.floor(limit / 3);
  return `${text.slice(0, head)}\n[… ${text.length - limit} characters left out …]\n${text.slice(head - limit)}`;
}

/** For keeping the start and the end of a text that may still hold secrets. */
export function excerpt(text: string, most: number): string {
  if (text.length <= most) return text;
  const half = Math.floor(most / 2);
  // A slice keeps the whole text alive for as long as the excerpt is in the log; a clone does not.
  return structuredClone(joinEnds(text.slice(0, half), text.slice(-half)));
}

/** Drops the words that the cut went through, because half of a secret would get past redaction. */
export function joinEnds(start: string, end: string): string {
  let to = start.length;
  while (to > 0 && start.length - to < LONGEST_WORD && isInWord(start.charAt(to - 1))) to--;
  let from = 0;
  while (from < end.length && from < LONGEST_WORD && isInWord(end.charAt(from))) from++;
  return start.slice(0, to) + GAP + end.slice(from);
}

export function wasCut(text: string): boolean {
  return text.includes(GAP);
}

function isInWord(character: string): boolean {
  return /[^\s"',\u0080-\ud7ff]/.test(character);
}
