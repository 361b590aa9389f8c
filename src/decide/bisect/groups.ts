import { groupBy } from "../../lib/collections.ts";
import type { Observation, Subset } from "./model.ts";

/** An observation, with whether it has each group. */
export interface Grouped extends Observation {
  has: boolean[];
}

/** Parts that no observation has separated. The search reasons about these, so that hundreds of parts cost little. */
export function groupsOf(all: Subset, observations: readonly Observation[]): Subset[] {
  const sets = observations.map(({ subset }) => new Set(subset));
  return [...groupBy(all, (part) => sets.map((set) => Number(set.has(part))).join("")).values()];
}

export function byGroup(observations: readonly Observation[], groups: readonly Subset[]): Grouped[] {
  return observations.map((each) => ({ ...each, has: groups.map(([first]) => each.subset.includes(first!)) }));
}

/** Splits two parts or more near the middle: between files, where they are of several. */
export function halves(subset: Subset, files: readonly string[]): Subset[] {
  const middle = subset.length >> 1;
  const [at = middle] = [...subset.keys()]
    .filter((index) => index > 0 && files[subset[index]!] !== files[subset[index - 1]!])
    .sort((a, b) => Math.abs(a - middle) - Math.abs(b - middle));
  return [subset.slice(0, at), subset.slice(at)];
}
