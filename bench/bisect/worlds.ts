import { DEFAULT_TRIALS } from "../../src/decide/bisect/limits.ts";
// Simulated changes, each with a known cause, and the real search run on them.
import type { Finding, Subset } from "../../src/decide/bisect/model.ts";
import { search } from "../../src/decide/bisect/search.ts";
import { seededRandom, shuffled } from "../../src/decide/stats/random.ts";

export interface World {
  hunks?: number;
  /** The task's pass rate without the cause, and with it. */
  rates?: [number, number];
  /** How many hunks the cause has. */
  causes?: number;
  /** Any one of them is enough. */
  either?: boolean;
  /** How many hunks need another. The cause is one of them. */
  needs?: number;
  /** What a hunk does without the one that it needs. */
  unmet?: "does not build" | "fails every trial";
  /** How many hunks the model sees, where there are recordings. The cause is one of them. */
  seen?: number;
}

export interface Simulated {
  finding: Finding;
  /** It named the whole cause and nothing else, or rightly found no regression. */
  right: boolean;
  /** It named a hunk that is not of the cause. */
  wrong: boolean;
  trials: number;
  builds: number;
}

export async function simulate(world: World, seed: number): Promise<Simulated> {
  const { hunks = 16, rates = [0.95, 0.05], causes = 1, needs = 0, unmet = "does not build", seen } = world;
  const random = seededRandom(seed);
  let file = 0;
  const files = Array.from({ length: hunks }, () => `file ${(file += Number(random() < 0.3))}`);
  const order = shuffled([...files.keys()], random);
  const cause = order.slice(0, causes);
  const needed = order.slice(0, needs).map((hunk, index) => [hunk, order.at(-1 - index)!] as const);
  const isWhole = (subset: Subset): boolean => needed.every(([a, b]) => !subset.includes(a) || subset.includes(b));
  const rateOf = (subset: Subset): number => {
    const present = cause.filter((hunk) => subset.includes(hunk)).length;
    return isWhole(subset) ? rates[present >= (world.either ? 1 : Math.max(1, causes)) ? 1 : 0] : 0;
  };

  let [trials, builds] = [0, 0];
  const finding = await search(files, {
    async builds(subset) {
      builds++;
      return unmet !== "does not build" || isWhole(subset);
    },
    isUnseen:
      seen === undefined ? undefined : async (subset) => !order.slice(0, seen).some((hunk) => subset.includes(hunk)),
    async run(subset, count) {
      const paid = Math.min(count, DEFAULT_TRIALS - trials);
      trials += paid;
      return Array.from({ length: paid }, () => [random() < rateOf(subset)]);
    },
    isOver: () => trials >= DEFAULT_TRIALS,
  });
  const wrong = finding.cause.some((hunk) => !cause.includes(hunk));
  return {
    finding,
    right: finding.result !== "open" && !wrong && finding.cause.length === causes,
    wrong,
    trials,
    builds,
  };
}
