export const CHECK_STATUSES = ["held", "failed", "error", "skipped"] as const;

export interface CheckResult {
  /** Its `name`, or else a short form of the check itself: `npm test`. */
  name: string;
  /** `run`, `file`, `answer`, … */
  kind: string;
  /** Tells an edited check from one that only shares its name. */
  fingerprint?: string;
  critical: boolean;
  status: (typeof CHECK_STATUSES)[number];
  /** What it saw, or the judge's reason. Short. */
  output: string;
}
