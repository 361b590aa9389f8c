import type { Difference } from "../../../gateway/replay/difference-schema.ts";
import { type Hunk, focusedOn } from "./hunks.ts";

/** A shorter text turns up anywhere. */
const SHORTEST_MATCH = 6;

/**
 * The hunk that has the text which the model was shown differently. A tool may have numbered the lines, and a
 * description reaches the model without the YAML or code around it, so either text may be a part of the other.
 * Among equals, the first wins.
 */
export function locate({ before, after }: Pick<Difference, "before" | "after">, hunks: Hunk[]): Hunk | undefined {
  const shown = { removed: linesOf(before), added: linesOf(after) };
  let best: { length: number; hunk: Hunk; shown: Hunk } | undefined;
  for (const hunk of hunks) {
    for (const [side, opposite] of [
      ["added", "removed"],
      ["removed", "added"],
    ] as const) {
      for (const [index, raw] of hunk[side].entries()) {
        const line = withoutKey(raw);
        // What the other side has too is not what changed.
        const common = shown[side].flatMap((seen) => {
          if (seen.includes(line)) return shown[opposite].some((other) => other.includes(line)) ? [] : line;
          return line.includes(seen) && !hunk[opposite].some((other) => other.includes(seen)) ? seen : [];
        });
        const length = Math.max(0, ...common.map((text) => text.length));
        const isWhole = length > 0 && shown[side].includes(line);
        if (length < SHORTEST_MATCH && !isWhole) continue;
        if (best && length <= best.length) continue;
        // Within a hunk the first match is shown, and a new line before a removed one.
        best = { length, hunk, shown: best?.hunk === hunk ? best.shown : focusedOn(hunk, side, index) };
      }
    }
  }
  return best?.shown;
}

function linesOf(text: string): string[] {
  return text
    .split("\n")
    .map((line) => line.replace(/^\s*\d+(→|\t|[:|] )|^…|…$/g, "").trim())
    .filter((line) => line !== "");
}

function withoutKey(line: string): string {
  return line.trim().replace(/^description: +["']?(.+?)["']?,?$/, "$1");
}
