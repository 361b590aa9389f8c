import type { Counts } from "../../decide/model.ts";
import type { Estimate } from "../../decide/stats/intervals.ts";

/** One suite on one branch over time. `history --json` prints it, and the site is drawn from it. */
export interface History {
  format: 1;
  suite: string;
  branch: string;
  /** Oldest first. */
  runs: Point[];
  tasks: TaskTrend[];
  /** Positions in `runs` of the two periods that show slow decay, both ends included. */
  decay: Record<"best" | "recent", { from: number; to: number; passRate: number }> | null;
  alerts: string[];
  warnings: string[];
}

export interface Point {
  commit: string | null;
  subject: string | null;
  commitUrl: string | null;
  workingTree: boolean;
  /** Why it was kept out of the baseline. */
  excluded: "collapse" | "outage" | null;
  /** The tasks that it found newly broken. */
  broke: string[];
  committedAt: string;
  recordedAt: string;
  version: string | null;
  treatment: string;
  model: string | null;
  /** Runs with one number have the same tasks, treatment and model. Only their results can be compared. */
  segment: number;
  /** This run's own planned trials. A task that replayed unchanged counts at its trend. */
  passRate: number | null;
  /** Each task's last runs in this segment, since it last broke, was fixed or was accepted. */
  trend: Estimate | null;
  /** The mean score of the same trials as `passRate` and `trend`. Null where no trial has ever had a partial score. */
  score: number | null;
  scoreTrend: number | null;
  /** The trend of the control treatment. */
  control: { treatment: string; trend: number | null } | null;
  /** For one trial. Cost is at uncached prices where those are known. */
  costUsd: number | null;
  tokens: number | null;
  seconds: number | null;
  spent: { trials: number; costUsd: number | null };
  /** What differs from the run before: the suite's version, its tasks, the model. */
  changes: string[];
  /** Tasks that broke, were fixed or were accepted. */
  events: string[];
}

export interface TaskTrend {
  id: string;
  status: "guarded" | "unguarded" | "broken" | "removed";
  holdout: boolean;
  /** Its stored baseline now. */
  stored: Counts | null;
  /** Its mean score in those trials. Null where none of its trials has ever had a partial score. */
  score: number | null;
  /** For a broken task, every trial from the run that found the break on. */
  sinceBreak: Counts | null;
  /** Planned trials, for each run that has the task. */
  points: TaskPoint[];
}

/**
 * A position in `runs`, a number that changes where the task's results stop being comparable, and the planned trials.
 * Then a number that also changes where the task broke or was fixed, all of that run's trials, and its mean score.
 */
export type TaskPoint = [
  run: number,
  segment: number,
  passed: number,
  trials: number,
  level: number,
  allPassed: number,
  allTrials: number,
  score: number | null,
];

/** One trial per task is too noisy to read, so trends pool this many runs. */
export const TREND_RUNS = 10;
