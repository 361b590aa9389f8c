import { sum } from "./intervals.ts";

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

const LEAST_STEPS = 8;
const SLOPE_LENGTHS = [10, 20, 40];
/** The level stretch before the slope: a short one finds a fall from a peak, and the whole past a fall from the usual. */
const LEVEL_LENGTHS = [20, Infinity];
/** The next three are in standard errors. */
const PROOF = 2.85;
/** A decline that was proven stands on less, so that a warning does not come and go by chance. */
const STANDING = 2;
const RECOVERY = 3;
/** A large suite could prove falls that nobody would act on. */
const LEAST_FALL = 0.03;

/** Fits "level, then sloping down to the end" at several lengths, and gives a decline that chance does not explain. */
export function findDecline(series: readonly Residual[], { standing = false } = {}): Decline | undefined {
  const end = series.length;
  if (end < LEAST_STEPS) return undefined;
  const fits = SLOPE_LENGTHS.map((length) => Math.max(0, end - 1 - length)).flatMap((knee) =>
    LEVEL_LENGTHS.map((length) => ({ knee, score: slopeScore(series, Math.max(0, knee - length), knee) })),
  );
  const { knee, score } = fits.reduce((best, fit) => (fit.score > best.score ? fit : best));
  if (score < (standing ? STANDING : proofAt(end))) return undefined;

  const recent = stretch(series, end - Math.min(5, Math.floor(end / 3)), end);
  const length = Math.min(10, Math.floor(end / 3));
  const best = Array.from({ length: recent.from - length + 1 }, (_, from) =>
    stretch(series, from, from + length),
  ).reduce((highest, each) => (each.level > highest.level ? each : highest));
  return best.level - recent.level >= LEAST_FALL && !hasRecovered(series, knee, best) ? { best, recent } : undefined;
}

/**
 * The series is tested after every step, so false alarms add up and must be shared out. The bar is lowest at 20 steps:
 * before that the variances are poorly known, and after it the longer past makes up for a higher one.
 */
function proofAt(steps: number): number {
  return PROOF * (1 + 0.3 * Math.abs(Math.log(Math.min(steps, 60) / 20)));
}

/** The score test, in standard errors, for a fall that grows with each step past the knee. */
function slopeScore(series: readonly Residual[], from: number, knee: number): number {
  const steps = series.slice(from);
  const weights = steps.map((_, index) => Math.max(0, from + index - knee));
  const total = (term: (step: Residual, weight: number) => number): number =>
    sum(steps.map((step, index) => term(step, weights[index] ?? 0)));
  const centre = total(({ trials }, weight) => trials * weight) / total(({ trials }) => trials);
  const variance = total(({ variance }, weight) => variance * (weight - centre) ** 2);
  return variance > 0 ? total(({ excess }, weight) => excess * (centre - weight)) / Math.sqrt(variance) : 0;
}

/** The last steps are clearly above those just before them, and nearer the best level than the fallen one. */
function hasRecovered(series: readonly Residual[], knee: number, best: Stretch): boolean {
  for (let turn = knee + 1; turn < series.length; turn++) {
    const since = stretch(series, turn, series.length);
    for (const length of [3, 6, 12]) {
      const fallen = stretch(series, Math.max(best.to, turn - length), turn);
      const error = Math.sqrt(since.variance / since.trials ** 2 + fallen.variance / fallen.trials ** 2);
      if (since.level - fallen.level >= RECOVERY * error && since.level > (best.level + fallen.level) / 2) return true;
    }
  }
  return false;
}

function stretch(series: readonly Residual[], from: number, to: number): Stretch & Omit<Residual, "excess"> {
  const total = (key: keyof Residual): number => sum(series.slice(from, to).map((step) => step[key]));
  return { from, to, trials: total("trials"), variance: total("variance"), level: total("excess") / total("trials") };
}
