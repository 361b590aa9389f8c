import type { Friction } from "../../agents/trajectory/model.ts";
import type { CheckResult } from "../../grading/result.ts";
import type { TrialRecord } from "../../results/model.ts";
import type { Scorecard } from "../scorecard/model.ts";

/** What a report holds. The page parses each part when it first needs it. */
export interface ReportData {
  overview: {
    card: Scorecard;
    isPublic: boolean;
    /** For each part, how many trials were left out to limit the file's size. */
    leftOut: { rows: number; checks: number; transcripts: number };
  };
  trials: TrialRow[];
  /** By position among the card's tasks. */
  prompts: (string | null)[];
  /** Both by position among the trials. They end where the size limit was reached. */
  grades: (TrialChecks | null)[];
  transcripts: (Transcript | null)[];
  contrasts: Contrast[];
}

export interface TrialRow extends Pick<TrialRecord, "task" | "arm" | "phase" | "index" | "attempt" | "outcome"> {
  /** As people know it: see `trialNumber`. */
  number: string;
  /** These are missing where unknown. */
  tokens?: number;
  costUsd?: number;
  seconds?: number;
  steps?: number;
  friction?: number;
  fallback?: boolean;
  /** Where its transcript and diff are, within the run's folder. */
  detail?: string;
}

export interface TrialChecks {
  cause?: string;
  checks: CheckResult[];
}

export interface Transcript {
  /** Null where the agent does not report them. */
  steps: TranscriptStep[] | null;
  /** How many later steps were left out. */
  moreSteps: number;
  answer: string | null;
  diff: string | null;
  /** What its services printed. */
  services?: string;
  /** The change's files that the agent read. */
  read: string[];
}

export type TranscriptStep = { message: string; fromUser?: boolean } | Call;

export interface Call {
  tool: string;
  /** The command, path or query, on one line. */
  gist: string;
  /** Where there is more to it than the gist. */
  input?: string;
  output?: string;
  error?: string;
  friction?: Friction["kind"];
}

/** A passing and a failing trial of one task, by position. */
export interface Contrast {
  task: string;
  pass: number | null;
  fail: number;
}
