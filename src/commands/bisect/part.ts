/** The smallest piece of a change that can be applied or left out. */
export interface Part {
  file: string;
  /** In the new file. Unset where the part is not about some of its lines. */
  line?: number;
  /** What it does, where its lines do not say: "renamed from a.md". */
  note?: string;
  removed: string[];
  added: string[];
}

export type IsApplied = (part: Part) => boolean;
