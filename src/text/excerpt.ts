const GAP = "\n[… cut by benchgate …]\n";
/** Longer than any one word of a secret, in any encoding. */
const LONGEST_WORD = 8192;

/** The start and the end of a text that is longer than `most` characters. */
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
