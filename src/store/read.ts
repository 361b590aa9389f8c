import { alertsOf } from "./alerts.ts";
import { BASELINE_RUNS, type Baseline, baselineOf } from "./baseline.ts";
import { readRuns } from "./folder.ts";
import type { BranchChoice } from "./layout.ts";

export interface StoreOptions extends BranchChoice {
  dir: string;
  /** The suite's name. */
  suite: string;
}

export interface StoredBaseline {
  of: Baseline["of"];
  /** Tasks that are still broken on the base branch, and slow decay. */
  alerts: string[];
  /** Damaged files, and a baseline that is another branch's. */
  warnings: string[];
  /** The newest run, or null where nothing is stored. */
  latest: { branch: string; commit: string | null; treatment: string; startedAt: string } | null;
}

/** Reads a fixed number of files, however long the history is. Throws only for a store that it must not guess at. */
export function readStored(options: StoreOptions): StoredBaseline {
  const { runs, warnings } = readRuns({ ...options, last: BASELINE_RUNS });
  const baseline = baselineOf(runs);
  const { latest } = baseline;
  if (latest && options.branch !== undefined && latest.branch !== options.branch) {
    warnings.push(`${options.branch} has no stored baseline, so that of ${latest.branch} is used.`);
  }
  return {
    of: (treatment, task) => baseline.of(treatment, task),
    alerts: alertsOf(baseline),
    warnings,
    latest: latest
      ? { branch: latest.branch, commit: latest.commit, treatment: latest.arm.treatment, startedAt: latest.startedAt }
      : null,
  };
}
