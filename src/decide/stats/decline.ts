import { sum } from "./sums.ts";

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

type Decline = Record<"best" | "recent", Stretch>;

const LEAST_STEPS = 8;
const STRETCH = { best: 10, recent: 5 };
const SLOPE_LENGTHS = [10, 20, 40];
/** The level stretch before the slope: a short one finds a drop from a peak, and the whole past a drop from the usual. */
const LEVEL_LENGTHS = [20, Infinity];
/**
 * `score` is in standard errors. `depth` is how much of the deepest drop must remain in the last steps. A decline that
 * was proven needs less to stay reported, so that a warning does not come and go by chance.
 */
const BARS = { fresh: { score: 2.73, depth: 0.7 }, standing: { score: 1.5, depth: 0.3 } };
/** A large suite could prove drops that nobody would act on. */
const LEAST_FALL = 0.03;

/** Fits "level, then sloping down to the end" at several lengths, and gives a decline that chance does not explain. */
export function findDecline(series: readonly Residual[], { standing = false } = {}): Decline | undefined {
  const end = series.length;
  if (end < LEAST_STEPS) return undefined;
  const scores = SLOPE_LENGTHS.map((length) => Math.max(0, end - 1 - length)).flatMap((knee) =>
    LEVEL_LENGTHS.map((length) => slopeScore(series, Math.max(0, knee - length), knee)),
  );
  if (Math.max(...scores) < (standing ? BARS.standing.score : proofAt(end))) return undefined;

  const third = Math.floor(end / 3);
  const [long, short] = [Math.min(STRETCH.best, third), Math.min(STRETCH.recent, third)];
  const recent = stretch(series, end - short, end);
  const best = stretches(series, 0, recent.from, long).reduce((top, each) => (each.level > top.level ? each : top));
  const lowest = Math.min(...stretches(series, best.to, end, short).map(({ level }) => level));
  const needed = Math.max(LEAST_FALL, (best.level - lowest) * BARS[standing ? "standing" : "fresh"].depth);
  return best.level - recent.level >= needed ? { best, recent } : undefined;
}

/**
 * The series is tested after every step, so false alarms add up and must be shared out. The bar is lowest at 20 steps:
 * before that the variances are poorly known, and after it the longer past makes up for a higher one.
 */
function proofAt(steps: number): number {
  return BARS.fresh.score * (1 + 0.5 * Math.abs(Math.log(Math.min(steps, 50) / 20)));
}

/** The score test, in standard errors, for a drop that grows with each step past the knee. */
function slopeScore(series: readonly Residual[], from: number, knee: number): number {
  const steps = series.slice(from);
  const weights = steps.map((_, index) => Math.max(0, from + index - knee));
  const total = (term: (step: Residual, weight: number) => number): number =>
    sum(steps.map((step, index) => term(step, weights[index] ?? 0)));
  const centre = total(({ trials }, weight) => trials * weight) / total(({ trials }) => trials);
  const variance = total(({ variance }, weight) => variance * (weight - centre) ** 2);
  return variance > 0 ? total(({ excess }, weight) => excess * (centre - weight)) / Math.sqrt(variance) : 0;
}

/** Every stretch of this length between two steps. */
function stretches(series: readonly Residual[], from: number, to: number, length: number): Stretch[] {
  return Array.from({ length: to - from - length + 1 }, (_, step) =>
    stretch(series, from + step, from + step + length),
  );
}

function stretch(series: readonly Residual[], from: number, to: number): Stretch {
  const total = (key: keyof Residual): number => sum(series.slice(from, to).map((step) => step[key]));
  return { from, to, level: total("excess") / total("trials") };
}
