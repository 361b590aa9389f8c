// These make no copy and no list, so they are safe on a file that has not met its limits yet.

const [NEWLINE, SPACE] = [0x0a, 0x20];

/** Gives up once the count is over `most`. */
export function countOf(text: string, character: string, most = Infinity): number {
  let count = 0;
  for (let at = text.indexOf(character); at >= 0 && count <= most; at = text.indexOf(character, at + 1)) count++;
  return count;
}

/** Lines with more than spaces and separators on them. A line break between two `quote`s starts no row. */
export function countRows(text: string, { separator = " ", quote = "" } = {}): number {
  const [separatorCode, quoteCode] = [separator.charCodeAt(0), quote.charCodeAt(0)];
  let [rows, filled, quoted] = [0, false, false];
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code === quoteCode) quoted = !quoted;
    else if (code === NEWLINE) filled &&= quoted;
    else if (!filled && code > SPACE && code !== separatorCode) [rows, filled] = [rows + 1, true];
  }
  return rows;
}
