import type { Friction } from "../agents/trajectory/model.ts";
import type { Certificate } from "../decide/certify.ts";
import type { Attempt, Decision, GateTask, Stored, TrialResult } from "../decide/model.ts";
import type { Shard } from "../decide/plans/shard.ts";
import type { Policy } from "../decide/policy.ts";
import type { CheckResult } from "../grading/result.ts";

/** Everything that a scorecard is drawn from. */
export interface Run {
  header: Header;
  /** Every attempt, errors included. */
  trials: TrialRecord[];
  ending: Ending;
  /** The folder that holds the trials' transcripts and diffs, where there is one. */
  dir?: string;
}

/**
 * `run.json`, frozen at the start. A `gate` and a `compare` have the arms `baseline` and `candidate`; a gate may add
 * `control`, and `preview` for new and edited tasks in their new form. Other kinds name arms by treatment or system.
 */
export interface Header {
  format: 1;
  kind: "gate" | "compare" | "run" | "record" | "table";
  benchgate: string;
  /** Tells this run from every other. A resumed run keeps it. */
  id: string;
  /** Two runs with one key may share a log. */
  key: string;
  startedAt: string;
  suite: { name: string; version: string | null; path: string | null };
  arms: Record<string, ArmInfo>;
  tasks: TaskInfo[];
  /** Tasks that the change adds or edits, in their new form. They never decide. */
  previews: TaskInfo[];
  policy: Policy;
  conditions: Conditions;
  change: Change | null;
  /** Set where the run only screens a share of the tasks. */
  shard?: Shard;
  /** Plain sentences: a library on a branch, what is not comparable, … */
  warnings: string[];
  /** Plain sentences about the base branch that belong in the first lines: a task still broken, slow decay. */
  alerts: string[];
  /** The command that runs this again, quoted for a shell. */
  reproduce: string | null;
}

export interface ArmInfo {
  treatment: string;
  commit: string | null;
  /** It is the working tree, which may differ from `commit`. */
  workingTree?: boolean;
  fingerprint: string | null;
  agent: string | null;
  agentVersion: string | null;
  model: string | null;
  /** What the treatment offers, so that what was never used shows too. */
  skills: string[];
  mcpServers: string[];
  /** As `server.tool`, where the servers were asked. */
  tools?: string[];
}

export interface TaskInfo extends GateTask {
  fingerprint: string | null;
  prompt?: string;
  /** Where the task is written, from the repository's root. */
  file?: string;
  line?: number;
  /** Its details stay out of comments. */
  holdout?: boolean;
  /** It runs under `perturb` or `faults`. */
  rough?: boolean;
  /** The clean task that it was derived from. */
  derivedFrom?: string;
  /** The control treatment's stored trials. */
  storedControl?: Stored;
}

export interface Conditions {
  library: { repo: string | null; commit: string | null; fingerprint: string } | null;
  judge: string | null;
  timeoutMs: number | null;
  concurrency: number | null;
  /** `note` says why it was off, and how to turn it on. */
  sandbox: { on: boolean; note?: string } | null;
}

export interface Change {
  /** Changed files of the source, from the repository's root. */
  files: string[];
  /** Changed files that `paths` or `ignore` leave out. */
  ignored: string[];
  /** What the change does to the suite itself, a plain sentence each. None of it applies to this run. */
  edits: string[];
}

/** `ending.json`, written when the trials are over. */
export interface Ending {
  /** Null where nothing is decided, as for `run`. */
  decision: Decision | null;
  seconds: number | null;
  /** Planned trials that errors or the budget left without an outcome. */
  undone: number;
  /** What `plan` would say of this suite: the chance that a guarded task which broke is caught. */
  catchRate?: number;
  /** For `run --certify`. */
  certificates?: Certificate[];
}

export type { Certificate };

/** What the harness says of one attempt. */
export interface TrialReport extends TrialResult {
  model?: string | null;
  inputTokens?: number | null;
  cachedTokens?: number | null;
  outputTokens?: number | null;
  checks?: CheckResult[];
  frictions?: Friction[];
  /** Calls by tool. */
  tools?: Record<string, number>;
  skills?: string[];
  /** Something odd that did not change the outcome. */
  warning?: string;
  /** Where its transcript and diff are, within the run's folder. */
  detail?: string;
}

/** A line of `trials.jsonl`. */
export type TrialRecord = Attempt<TrialReport>;
