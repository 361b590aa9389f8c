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
  const total = bare();
  for (const { passed, trials } of all) {
    total.passed += passed;
    total.trials += trials;
  }
  return total;
}

/** The passes and trials among attempts that all have an outcome. */
export function countsOf(done: readonly { outcome: string }[]): Counts {
  let passed = 0;
  for (const { outcome } of done) if (outcome === "pass") passed++;
  return { passed, trials: done.length };
}
