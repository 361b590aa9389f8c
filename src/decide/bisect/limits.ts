export const DEFAULT_TRIALS = 100;
/** Likelihoods are plain products, and those of more trials could round to zero. */
export const MOST_TRIALS = 500;
export const MOST_FAILED_BUILDS = 40;
/** Subsets that are replayed before any live trial, to find the parts that the model sees. */
export const MOST_REPLAYED = 40;
