/** `{{column}}`, or `{{column?}}` where the cell may be empty. A backslash before it keeps it as text. */
const PLACEHOLDER = /(\\?)\{\{([^{}\n]{1,200}?)(\?)? ?\}\}/g;

export interface Placeholder {
  column: string;
  optional: boolean;
}

export function placeholdersIn(text: string): Placeholder[] {
  const found: Placeholder[] = [];
  fill(text, (placeholder) => String(found.push(placeholder)));
  return found;
}

/** In one pass, so that a placeholder inside a cell stays text. */
export function fill(text: string, valueOf: (placeholder: Placeholder) => string): string {
  return text.replaceAll(PLACEHOLDER, (whole, escape: string, column: string, mark?: string) =>
    escape ? whole.slice(1) : valueOf({ column: column.trim().normalize(), optional: mark !== undefined }),
  );
}

/** The column of a text that is one placeholder and nothing else. */
export function soleColumnOf(value: unknown): string | undefined {
  if (typeof value !== "string") return undefined;
  const [only, other] = placeholdersIn(value);
  return !other && fill(value, () => "").trim() === "" ? only?.column : undefined;
}
