import { RULE } from "../../decide/constants.ts";

const MEGABYTE = 1024 * 1024;

export const RECORDINGS_PER_TASK = 5;
/** Fewer clear a task only if they have no unexplained failure, and never one with a critical check. */
export const ENOUGH_RECORDINGS = RULE.criticalTrials;
/** The model behind a name changes over time, and a recording does not. */
export const OLDEST_DAYS = 30;
/** Characters, before compression. */
export const LARGEST_RECORDING = 16 * MEGABYTE;
/** For each of a suite's folders of recordings. */
export const LARGEST_FOLDER = 250 * MEGABYTE;

export function isOld(time: number): boolean {
  return Date.now() - time > OLDEST_DAYS * 86_400_000;
}
