import type { TrialRecord } from "./model.ts";

/** What people know a trial by: its number in the file that it was imported from, or else its position, from 1. */
export function trialNumber({ label, index }: Pick<TrialRecord, "label" | "index">): string {
  return label ?? String(index + 1);
}
