import { clipData } from "../../agents/trajectory/recorder.ts";
import { sum } from "../../decide/stats/sums.ts";
import { excerpt } from "../../lib/text/cut.ts";
import { weightsOf } from "../../lib/text/file-weights.ts";

/** A text is not worth showing in fewer characters. */
const SHORTEST = 200;
/** The quotes, colon and comma around a key and its value. */
const PUNCTUATION = 6;

/** About its length as JSON, if no text in it were longer than `longest`. */
export function sizeOf(data: unknown, longest = Infinity): number {
  if (typeof data === "string") return Math.min(data.length, longest);
  if (typeof data !== "object" || data === null) return JSON.stringify(data ?? null).length;
  return sum(Object.entries(data).map(([key, item]) => key.length + PUNCTUATION + sizeOf(item, longest)));
}

/** Shares out `room` in proportion to the weights. What one does not need goes to the others. */
export function shareRoom(needs: number[], room: number, weights = needs.map(() => 1)): number[] {
  const shares: number[] = [];
  const order = [...needs.keys()].sort((a, b) => needs[a]! / weights[a]! - needs[b]! / weights[b]!);
  let left = room;
  for (const [at, index] of order.entries()) {
    const weight = sum(order.slice(at).map((each) => weights[each]!));
    shares[index] = Math.min(needs[index]!, Math.floor((left * weights[index]!) / weight));
    left -= shares[index];
  }
  return shares;
}

/** Shortens only the longest texts in the data, and all of them before it leaves any out. */
export function fitData(data: unknown, room: number): unknown {
  if (sizeOf(data) <= room) return data;
  if (typeof data === "string") return excerpt(data, room);
  if (sizeOf(data, SHORTEST) > room) return excerpt(JSON.stringify(clipData(data, SHORTEST)), room);
  let [fits, tooLong] = [SHORTEST, room];
  while (tooLong - fits > SHORTEST / 4) {
    const length = Math.floor((fits + tooLong) / 2);
    if (sizeOf(data, length) <= room) fits = length;
    else tooLong = length;
  }
  return clipData(data, fits);
}

/** Shortens each file's part of a diff by its weight, and leaves out the lightest where there are very many. */
export function fitDiff(diff: string, room: number): string {
  if (sizeOf(diff) <= room) return diff;
  const patches = diff.split(/^(?=diff --git )/m);
  const weights = weightsOf(patches.map((patch) => /^diff --git "?a\/(.*?)"? "?b\//.exec(patch)?.[1] ?? ""));
  const shown = [...patches.keys()].sort((a, b) => weights[b]! - weights[a]!).slice(0, Math.floor(room / SHORTEST / 3));
  const extras = shareRoom(
    shown.map((index) => Math.max(0, sizeOf(patches[index]) - SHORTEST)),
    room - sum(shown.map((index) => Math.min(SHORTEST, sizeOf(patches[index])))),
    shown.map((index) => weights[index]!),
  );
  const texts = shown.map((index, at) => excerpt(patches[index]!, SHORTEST + extras[at]!));
  const more = patches.length - shown.length;
  return texts.join("") + (more > 0 ? `${more} more changed files are left out.\n` : "");
}
