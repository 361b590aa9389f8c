/** One step of a series: how many more passes it had than expected, out of how many trials. */
export interface Residual {
  excess: number;
  variance: number;
  trials: number;
}

/** The steps from `from` up to but not including `to`, and their mean excess for one trial. */
export interface Stretch {
  from: number;
  to: number;
  level: number;
}

export interface Decline {
  best: Stretch;
  recent: Stretch;
}

const RECENT_LENGTHS = [2, 3, 5, 8, 12, 18, 27, 40];
const EARLIER_LENGTHS = [1, 3, 6, 12, 24, 48, Infinity];
/** In standard errors. It is high because many stretches are compared, again after every step. */
const PROOF = 3.75;
const RECOVERY = 3;
/** A large suite could prove falls that nobody would act on. */
const LEAST_FALL = 0.03;

/** The earlier stretch that the end of the series is most clearly under, where chance does not explain the gap. */
export function findDecline(series: readonly Residual[]): Decline | undefined {
  const end = series.length;
  const sums = runningSums(series);
  let found: (Decline & { score: number }) | undefined;
  for (const start of RECENT_LENGTHS.map((length) => end - length).filter((each) => each > 0)) {
    const recent = between(sums, start, end);
    for (let to = start; to > 0; to--) {
      for (const length of EARLIER_LENGTHS) {
        const best = between(sums, Math.max(0, to - length), to);
        const score = standardErrors(best, recent);
        const beats = score >= (found?.score ?? PROOF) && best.level - recent.level >= LEAST_FALL;
        if (beats && !hasRecovered(sums, best, recent)) found = { best, recent, score };
        if (length >= to) break;
      }
    }
  }
  return found;
}

type Summed = Stretch & Residual;

/** The last steps are clearly above the rest of the recent stretch, and nearer the old level than the fallen one. */
function hasRecovered(sums: readonly Residual[], best: Summed, { from, to }: Summed): boolean {
  for (let turn = from + 1; turn < to; turn++) {
    const [fallen, since] = [between(sums, from, turn), between(sums, turn, to)];
    if (standardErrors(since, fallen) >= RECOVERY && since.level > (best.level + fallen.level) / 2) return true;
  }
  return false;
}

/** How far `high` is above `low`, less half a pass, since counts are whole numbers. */
function standardErrors(high: Summed, low: Summed): number {
  const variance = high.variance / high.trials ** 2 + low.variance / low.trials ** 2;
  const correction = (1 / high.trials + 1 / low.trials) / 2;
  return variance > 0 ? (high.level - low.level - correction) / Math.sqrt(variance) : 0;
}

const NOTHING: Residual = { excess: 0, variance: 0, trials: 0 };

function runningSums(series: readonly Residual[]): Residual[] {
  let total = NOTHING;
  const totals = series.map(({ excess, variance, trials }) => {
    total = { excess: total.excess + excess, variance: total.variance + variance, trials: total.trials + trials };
    return total;
  });
  return [NOTHING, ...totals];
}

function between(sums: readonly Residual[], from: number, to: number): Summed {
  const [first, last] = [sums[from] ?? NOTHING, sums[to] ?? NOTHING];
  const [excess, trials] = [last.excess - first.excess, last.trials - first.trials];
  return { from, to, excess, trials, variance: last.variance - first.variance, level: excess / trials };
}
