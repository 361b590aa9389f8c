import { zScore } from "../../decide/stats/intervals.ts";

export interface Accuracy {
  margin: number;
  confidence: number;
}

export interface Drawn {
  format: 1;
  sheet: string;
  /** The size that the margin asks for, which may be more than there are trials. */
  needed: number;
  drawn: number;
  trials: number;
}

/** Cochran's size for a share near a half, where the margin is widest, with the correction for a finite population. */
export function sampleSize({ margin, confidence }: Accuracy, population = Infinity): number {
  const unlimited = (zScore(confidence) / (2 * margin)) ** 2;
  // The allowance keeps rounding from asking for one more than a small population has.
  return Math.ceil(unlimited / (1 + (unlimited - 1) / population) - 1e-9);
}
