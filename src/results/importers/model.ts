import type { ArmInfo, TaskInfo, TrialReport } from "../model.ts";

/** Reads one tool's results, given as parsed JSON. A JSON Lines file is given as a list. */
export interface Importer {
  name: string;
  recognises(data: unknown): boolean;
  read(data: unknown, file: string, options: ScoreOptions): Imported;
}

/** For tools that give scores and not verdicts. */
export interface ScoreOptions {
  /** The score that decides, where a trial has several. */
  score?: string;
  /** The least score that passes. */
  passAt?: number;
}

export interface Imported {
  /** The suite's name, where the file has one. */
  name?: string;
  /** Tells the runs in one folder apart. */
  runId?: string;
  startedAt?: string;
  /** Where the run is known to be of exactly this commit. */
  commit?: string;
  /** How many trials a job was to run, where other files may hold them. */
  planned?: number;
  /** Its outcomes come from scores, so `ScoreOptions` apply. */
  scored?: boolean;
  trials: ImportedTrial[];
  warnings: string[];
  /** What to tell the user if there turn out to be no trials. */
  whyEmpty?: string;
}

export interface ImportedTrial {
  system: Pick<ArmInfo, "treatment"> & Partial<ArmInfo>;
  task: TaskInfo;
  report: TrialReport;
  answer?: string;
  /** The same for a trial and its retries or copies, which then count once. */
  identity?: string;
  /** The trial's number or name in the file. */
  label?: string;
}

/** The `warning` of an error that may have been a fail. */
export const MAY_HAVE_FAILED = "This row did not pass, and has a message under `error`.";
