import type { Trajectory } from "../agents/trajectory/model.ts";
import type { MetricValues } from "../decide/metrics.ts";
import type { Unreadable, Found } from "../lib/process/confined.ts";
import type { Command } from "../lib/process/environment.ts";
import type { Finished } from "../lib/process/run.ts";
import type { Judge } from "./judge/index.ts";
import type { CheckResult } from "./result.ts";

/** What a rubric is applied to. Checks that need a part which is missing here are skipped. */
export interface Evidence {
  trajectory: Trajectory;
  figures: MetricValues;
  diff: string | null;
  workspace?: GradedWorkspace;
  judge?: Judge;
  /** What a check gave when the trial was first graded. It is used in place of the workspace and the judge. */
  earlier?(check: object): CheckResult | undefined;
  redact?: (text: string) => string;
  signal: AbortSignal;
}

/** What the agent left behind. */
export interface GradedWorkspace {
  /** As checks see it. */
  dir: string;
  find(path: string): Found | Unreadable;
  readFile(path: string, maxBytes: number): { bytes: Buffer } | Unreadable;
  /** One path, at or below this one, that the agent added, changed or removed, and that `counts`. */
  changeAt(path: string, counts?: (path: string, isNew: boolean) => boolean, globs?: string[]): string | undefined;
  glob(pattern: string): Promise<string[]>;
  /** Where else the suite has a file of this path, which tells whose job it was to put it here. */
  originOf?(path: string): "hidden" | "solution" | "repository" | undefined;
  /** Copies `hidden` into it. Only the first call does anything. */
  reveal(): Promise<void>;
  /** The command may write `notes` to the file that it is given. Without a time limit of its own, it gets the task's. */
  run(command: (notesFile: string) => Command, timeoutMs?: number): Promise<Finished & { notes: string }>;
}
