import type { StoredRun, StoredTask } from "../../store/format.ts";
import type { Task } from "../../suite/model.ts";

/** In the order shown. Readers must expect more. */
export const FINDING_KINDS = [
  "leaked-answer",
  "overfitting",
  "never-passes",
  "flaky",
  "too-easy",
  "costly",
  "stale",
  "unreplayable",
  "unused-skill",
  "unused-tool",
] as const;

export interface DoctorFinding {
  kind: (typeof FINDING_KINDS)[number];
  task?: string;
  /** The skill, tool or file that it is about. */
  subject?: string;
  /** A plain sentence, with names between backticks. */
  text: string;
}

/** What `doctor --json` prints. */
export interface Diagnosis {
  format: 1;
  suite: string;
  branch: string | null;
  runs: number;
  tasks: number;
  /** Tasks with enough stored trials to be judged. */
  judged: number;
  findings: DoctorFinding[];
  /** What could not be checked, and why. */
  notes: string[];
}

/** A task with what is stored of it in its present form, oldest first. */
export interface TaskHistory {
  task: Task;
  entries: { run: StoredRun; entry: StoredTask }[];
  control: StoredTask[];
}

/** Rates, costs and use are judged on this many of the newest runs. */
export const RECENT_RUNS = 50;
/** A task with fewer trials is not judged. */
export const LEAST_TRIALS = 10;
