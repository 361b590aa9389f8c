import { sum } from "./sums.ts";

export interface Counts {
  passed: number;
  trials: number;
}

/** One task, or one table, in both arms. */
export interface TwoArms {
  baseline: Counts;
  candidate: Counts;
}

/** Zero where there are no trials, so ask that first wherever the rate is shown. */
export function rateOf({ passed, trials }: Counts): number {
  return trials === 0 ? 0 : passed / trials;
}

/** The counts alone, as a new object. Nothing counts as no trials. */
export function bare(counts?: Counts): Counts {
  return { passed: counts?.passed ?? 0, trials: counts?.trials ?? 0 };
}

export function totalOf(all: readonly Counts[]): Counts {
  return { passed: sum(all.map(({ passed }) => passed)), trials: sum(all.map(({ trials }) => trials)) };
}

/** The passes and trials among attempts that all have an outcome. */
export function countsOf(done: readonly { outcome: string }[]): Counts {
  return { passed: done.reduce((passed, { outcome }) => passed + Number(outcome === "pass"), 0), trials: done.length };
}
