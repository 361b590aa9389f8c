import escapeRegExp from "escape-string-regexp";

/** Swaps what only one trial has, such as its folders and tokens, with names that are the same in every trial. */
export class TrialNames {
  readonly #common = new Map<string, string>();
  readonly #own = new Map<string, string>();

  add(own: string, common: string): void {
    if (own === common) return;
    this.#common.set(own, common);
    if (!this.#own.has(common)) this.#own.set(common, own);
  }

  addFolder(own: string, common: string): void {
    this.add(own, common);
    // Claude Code names a project's folder after its path.
    this.add(own.replaceAll(/[^A-Za-z\d]/g, "-"), common.replaceAll("/", "-"));
  }

  toCommon(text: string): string {
    return swap(text, this.#common);
  }

  toOwn(text: string): string {
    return swap(text, this.#own);
  }
}

function swap(text: string, names: Map<string, string>): string {
  const present = [...names.keys()].filter((name) => text.includes(name)).sort((a, b) => b.length - a.length);
  if (present.length === 0) return text;
  return text.replaceAll(new RegExp(`(?:${present.map(escapeRegExp).join("|")})(?!\\d)`, "g"), (name) =>
    names.get(name)!,
  );
}
