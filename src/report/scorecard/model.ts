import type { Friction } from "../../agents/trajectory/model.ts";
import type { Measured } from "../../decide/metrics.ts";
import type { Counts, Difficulty, Metric, Reason, Status, Verdict } from "../../decide/model.ts";
import type { Shard } from "../../decide/plans/shard.ts";
import type { SeenChange, TestEdit } from "../../results/explanation.ts";
import type { ArmInfo, Certificate, ChangeSummary, Conditions, Header, LoadLevel } from "../../results/model.ts";
import type { TaskReplay } from "../../results/replay.ts";

/**
 * Every figure of a run, worked out once for the comment, the terminal, the report, JUnit and `result.json`.
 * Null is unknown. It holds no check, output or friction of a holdout task.
 */
export interface Scorecard extends ScorecardData {
  /** Line one, as plain text. */
  headline: string;
  /** What the score does not cover, a sentence each. */
  caveats: string[];
}

export interface ScorecardData {
  kind: Header["kind"];
  suite: Header["suite"];
  /** Null where nothing is decided, as for `run`. */
  verdict: Verdict | null;
  reasons: Reason[];
  /** Set where the run only screened a share of the tasks. */
  shard: Shard | null;
  arms: ArmCard[];
  /** A gate's candidate against its baseline and its control; otherwise each arm against the plain one. */
  comparisons: ArmComparison[];
  tasks: TaskRow[];
  previews: Preview[];
  slices: Slice[];
  faults: FaultsMet[];
  /** For `run --load`, whose arms are concurrencies. */
  load?: LoadFigures[];
  /** For `bisect`, whose arms are parts of the change: its result in a sentence. */
  bisection?: string;
  /** The costliest first. */
  frictions: FrictionGroup[];
  certificates: Certificate[];
  catchRate: number | null;
  typicalCatchRate: number | null;
  change: ChangeSummary | null;
  /** What the agent saw of the change, in tasks that got worse. */
  seen: SeenChange[];
  testEdits: TestEdit[];
  alerts: string[];
  warnings: string[];
  conditions: Conditions & {
    benchgate: string;
    startedAt: string;
    alpha: number;
    confirm: boolean;
    hasBudget: boolean;
  };
  /** `trials` are live ones. `savedUsd` is what the tasks that replay cleared would have cost at least. */
  spent: { trials: number; replays: number; costUsd: number | null; savedUsd: number | null; seconds: number | null };
  /** Some attempts ended in an error without reporting their cost, so more may have been spent. */
  spentIsPartial: boolean;
  /** The part of the cost that went to models playing the user. Unset where none did. */
  userCostUsd?: number | null;
  undone: number;
  reproduce: string | null;
}

/** A value with its 95% interval, where the sample allows one, and the trials behind it. */
export interface Figure {
  value: number;
  low: number | null;
  high: number | null;
  n: number;
}

export interface LoadFigures extends LoadLevel {
  /** The mean of its trials. */
  costUsd: Figure | null;
  commonestError: string | null;
}

export interface ArmCard extends ArmInfo {
  name: string;
  /** Where its figures come from. `mixed`: some tasks ran, and the others were stored. */
  from: "run" | "stored" | "mixed";
  /** Tasks that its figures cover. */
  tasks: number;
  figures: ArmFigures;
  /** Null where the agent does not report its steps. */
  use: SkillAndToolUse | null;
}

/** Each metric is the mean of the tasks' means. */
export interface ArmFigures extends Record<Metric, Figure | null> {
  passRate: Figure | null;
  /** Of the tasks that have several checks. */
  score: Figure | null;
  /** The chance that k trials of a task all pass, for k = 1, 2 … */
  passK: (Figure & { k: number })[];
  /** At uncached prices, if the agent reports them. */
  uncachedCostUsd: Figure | null;
  costPerSuccessUsd: Figure | null;
  medianSeconds: Figure | null;
  p95Seconds: Figure | null;
  errorRate: Figure | null;
}

export interface SkillAndToolUse {
  /** Trials that reported their steps. */
  trials: number;
  skills: { name: string; trials: number }[];
  tools: { name: string; trials: number; calls: number }[];
}

export interface TaskTraits {
  id: string;
  tags: string[];
  difficulty: Difficulty | null;
  holdout: boolean;
  rough: boolean;
}

export interface TaskRow extends TaskTraits {
  status: Status | null;
  guarded: boolean | null;
  derivedFrom: string | null;
  file: string | null;
  line: number | null;
  stored: Counts | null;
  /** Replay cleared it, so it needed no live trial. */
  replayed: boolean;
  /** Null where it is not replayed at all. */
  replay: ReplayRow | null;
  /** One for each of the scorecard's arms, in their order. */
  cells: Cell[];
}

/** The result of replaying a task's recordings, with the first difference that the model would have seen. */
export type ReplayRow = Pick<TaskReplay, "result" | "replays" | "earlierPush" | "difference" | "cause">;

/** One task in one arm. The counts are of every trial in this run. */
export interface Cell extends Counts {
  errors: number;
  /** What the arm's figures take from this task. */
  sample: CellSample | null;
  /** The commonest reason that its trials failed, or else ended in errors. */
  failure: CommonFailure | null;
}

/** The trials that were planned before any outcome was seen, or where none were, the stored ones. */
export interface CellSample extends Counts, Record<Measured, number | null> {
  from: "run" | "stored";
}

export interface CommonFailure {
  /** Null where the trial ended before its checks. */
  check: string | null;
  output: string;
  trials: number;
}

export interface Preview extends TaskTraits {
  /** False for a task that the change edits. */
  added: boolean;
  cell: Cell;
}

/** One arm against another, on the tasks that both have. */
export interface ArmComparison {
  arm: string;
  against: string;
  /** The difference in pass rate. Its `n` counts tasks. */
  lift: Figure | null;
  shifts: Record<Metric, MetricShift | null>;
  /** The largest difference first. */
  better: TaskDifference[];
  worse: TaskDifference[];
}

export interface MetricShift {
  from: number;
  to: number;
  tasks: number;
  /** It went up by more than chance explains, and by enough to matter. */
  clearRise: boolean;
}

export interface TaskDifference {
  task: string;
  from: Counts;
  to: Counts;
}

/** The results of fault injection in one arm. */
export interface FaultsMet {
  arm: string;
  fired: number;
  /** Trials of tasks that have faults. */
  trials: number;
  /** Those in which one fired. */
  met: Counts;
  /** Tasks in which none did. */
  untested: string[];
}

export interface Slice {
  by: "tag" | "difficulty" | "conditions" | "holdout";
  name: string;
  tasks: number;
  /** One for each arm. */
  passRates: (Figure | null)[];
}

/** The same problem with the same tool, across one arm's trials. */
export interface FrictionGroup extends Omit<Friction, "event"> {
  arm: string;
  calls: number;
  trials: number;
  /** The arm's trials of the tasks where it came up. */
  outOf: number;
  failedTrials: number;
  tasks: string[];
  /** These calls' share of their trials' tokens, counting all steps alike. */
  tokens: number | null;
  /** It recurs in the candidate, and is known not to occur in the baseline. */
  isNew: boolean;
  example: { task: string; index: number; attempt: number; event: number };
}
