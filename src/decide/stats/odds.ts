import type { Counts } from "./counts.ts";

/** A Beta distribution over a pass rate, as the passes and fails that it is worth. */
export interface Belief {
  passes: number;
  fails: number;
}

/** Jeffreys' prior, updated with these trials. */
export function beliefOf({ passed, trials }: Counts): Belief {
  return { passes: passed + 0.5, fails: trials - passed + 0.5 };
}

export function meanOf({ passes, fails }: Belief): number {
  return passes / (passes + fails);
}

/**
 * How much likelier these outcomes are if the rate p has become `scale` × p than if it is unchanged, averaged over the
 * belief. Exact: a fail is one that p would have given anyway or a pass that the drop took, and each split is a term.
 */
export function oddsOfFall(belief: Belief, passed: number, failed: number, scale: number): number {
  let term = 1;
  // This is the planner's innermost loop, and `**` is several times slower for such small powers.
  for (let pass = 0; pass < passed; pass++) term *= scale;
  let odds = term;
  for (let taken = 0; taken < failed; taken++) {
    const ways = (failed - taken) / (taken + 1);
    term *= (ways * (1 - scale) * (belief.passes + passed + taken)) / (belief.fails + failed - taken - 1);
    odds += term;
  }
  return odds;
}

/** The chance that the next `count` trials all pass. */
export function chanceOfPasses({ passes, fails }: Belief, count: number): number {
  let chance = 1;
  for (let seen = 0; seen < count; seen++) chance *= (passes + seen) / (passes + fails + seen);
  return chance;
}
