import { closest, distance } from "fastest-levenshtein";

const MOST_LISTED = 12;

/** Advice for a name that is not known: the nearest one, or else what there is to choose from. */
export function suggest(name: string, known: readonly string[]): string {
  if (known.length === 0) return "There are none.";
  const lowered = known.map((each) => each.toLowerCase());
  const nearest = closest(name.toLowerCase(), lowered);
  if (distance(name.toLowerCase(), nearest) <= Math.max(2, name.length / 3)) {
    return `Did you mean "${known[lowered.indexOf(nearest)]}"?`;
  }
  return `Expected one of: ${known.slice(0, MOST_LISTED).join(", ")}${known.length > MOST_LISTED ? ", …" : "."}`;
}
