import type { Grouped } from "./groups.ts";

/** The first group does not build without the second. */
type Need = readonly [number, number];

/** For each subset that did not build, the needs that would explain it, less those that a good build has ruled out. */
export type Dependencies = { has: boolean[]; needs: Need[] }[];

export function dependenciesOf(observations: readonly Grouped[]): Dependencies {
  const built = observations.filter(({ state }) => state !== "broken");
  return observations
    .filter(({ state }) => state === "broken")
    .map(({ has }) => {
      const pairs = has.flatMap((_, from) => has.map((_, to): Need => [from, to]));
      return { has, needs: pairs.filter((need) => lacks(has, need) && !built.some((each) => lacks(each.has, need))) };
    });
}

/** A rough figure, good for ranking. It is 0 only where the subset has all the possible faults of one that failed. */
export function chanceToBuild(dependencies: Dependencies, has: readonly boolean[]): number {
  return dependencies.reduce((chance, broken) => {
    if (broken.needs.length === 0) return broken.has.every((each, group) => each === has[group]) ? 0 : chance;
    return chance * (1 - broken.needs.filter((need) => lacks(has, need)).length / broken.needs.length);
  }, 1);
}

/** Whether one of two groups is known to need the other. */
export function areTied(dependencies: Dependencies, a: number, b: number): boolean {
  return dependencies.some(({ needs }) => needs.length === 1 && needs[0]!.includes(a) && needs[0]!.includes(b));
}

function lacks(has: readonly boolean[], [from, to]: Need): boolean {
  return has[from]! && !has[to];
}
