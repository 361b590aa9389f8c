const DEEPEST = 32;

/** At most about `length` characters: the start and the end. */
export function clip(text: string, length: number): string {
  if (text.length <= length) return text;
  const half = Math.floor(length / 2);
  // Whole words only: half a secret would no longer be found and redacted.
  const start = text.slice(0, half).replace(/(?<=^|[\s"',])[^\s"',]{1,512}$/, "");
  const end = text.slice(text.length - half).replace(/^[^\s"',]{1,512}(?=[\s"',]|$)/, "");
  // A slice keeps its whole parent in memory, and a copy does not.
  return Buffer.from(
    `${start}\n[… ${text.length - start.length - end.length} characters left out …]\n${end}`,
  ).toString();
}

/** JSON data with its texts clipped and its nesting bounded, so that any later step can walk it. */
export function clipData(value: unknown, length: number, depth = 0): unknown {
  if (typeof value === "string") return clip(value, length);
  if (typeof value !== "object" || value === null) return value;
  if (depth >= DEEPEST) return "[nested too deeply]";
  if (Array.isArray(value)) return value.map((item) => clipData(item, length, depth + 1));
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, clipData(item, length, depth + 1)]));
}
