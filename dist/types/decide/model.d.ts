import type { Measured, Metric, MetricValues } from "./metrics.ts";
import type { Counts } from "./stats/counts.ts";
export declare const OUTCOMES: readonly ["pass", "fail", "error"];
export type Outcome = (typeof OUTCOMES)[number];
export declare const DIFFICULTIES: readonly ["easy", "medium", "hard"];
export type Difficulty = (typeof DIFFICULTIES)[number];
export type { Counts, Metric };
/** A task's recent trials on the base branch. Each figure is the mean for one trial, where known. */
export interface Stored extends Counts, Partial<Record<Measured, number | null>> {
    /** Names of the critical checks that those trials breached. */
    breached?: string[];
    /** Set where some of them ran other code: the trials that ran this very base. Only those can excuse a failure. */
    onBase?: Counts & {
        breached?: string[];
    };
    /** The model that the figures are of, where nothing shows that this base still runs it. */
    guessedModel?: string;
}
export interface GateTask {
    id: string;
    tags?: string[];
    difficulty?: Difficulty;
    /** It has a critical check. */
    critical?: boolean;
    /** Which ones. A check that many tasks share needs no extra trials of each. */
    criticalChecks?: string[];
    stored?: Stored;
    /** The replays that cleared it. They replace its screen, and are never evidence or part of a rate. */
    replayed?: TrialResult[];
    /** A replay showed a check that now fails, so it goes straight to fresh pairs. */
    suspect?: boolean;
}
/** What the verdict needs of a trial. A figure that is missing or null is unknown. */
export interface TrialResult extends MetricValues {
    outcome: Outcome;
    /** From 0 to 1: the weighted share of its checks that passed. Null where a check gave no result. */
    score?: number | null;
    /** A critical check failed. */
    breach?: boolean;
    /** Which ones, so that a new breach is told from one that the base shares. */
    breached?: string[];
    /** `costUsd` at uncached prices, which is what arms are compared by. */
    uncachedCostUsd?: number | null;
    /** What grading cost: spent, but not the agent's doing. Missing where no judge ran, null where unknown. */
    judgeCostUsd?: number | null;
    /** Of a model that played the user. Like the judge's, it counts toward the budget only. */
    userCostUsd?: number | null;
    /** Why it ended in `error`, or failed before its checks. */
    cause?: string;
    /** The provider asked for less traffic. */
    throttled?: boolean;
    /** This `error` is not retried: it was the grading that failed, and that has had its own retries. */
    final?: boolean;
}
/** A check's result, which a trial may carry under `checks` so that reasons can name it. */
export interface CheckOutcome {
    name: string;
    status: string;
    critical?: boolean;
}
export interface TrialKey {
    task: string;
    arm: string;
    /** The part of the plan that asked for it. */
    phase: string;
    /** 0, 1, 2 …, for each task and arm. */
    index: number;
    /** 0 at first; a retry keeps the index and raises this. */
    attempt: number;
    /** Shared by the two trials of a pair. */
    seed: number;
    /** Planned before any outcome was seen. Only such trials enter a pass rate. */
    planned: boolean;
}
export interface TrialRequest extends TrialKey {
    signal: AbortSignal;
}
/** One finished attempt. */
export type Attempt<Result extends TrialResult = TrialResult> = TrialKey & Result;
/** The runner ended the plan early. */
export interface Stop {
    stop: "costUsd" | "trials" | "time";
}
export type LogEntry<Result extends TrialResult = TrialResult> = Attempt<Result> | Stop;
export declare const VERDICTS: readonly ["pass", "skipped", "regression", "inconclusive"];
export type Verdict = (typeof VERDICTS)[number];
export declare const STATUSES: readonly ["ok", "regressed", "suspect", "improved", "unguarded", "drifted", "undecided", "new"];
export type Status = (typeof STATUSES)[number];
export interface Reason {
    /** `task`, `suite`, `critical`, `floor`, `efficiency`, `errors`, `build`, `budget`, `base`, `unchanged`, … */
    kind: string;
    /** The verdict that this reason calls for. `pass` marks a remark that decides nothing. */
    verdict: Verdict;
    task?: string;
    /** Which floor, figure or check it is about, where a kind can have several. */
    subject?: string;
    /** One plain sentence, not Markdown. */
    text: string;
    /** A program's output that backs it, such as a failed build's. */
    output?: string;
    /** It tells of a task's score or lost checks, which the task's counts do not show. */
    ofScore?: boolean;
    /** Who accepted it. An accepted reason no longer decides. */
    acceptedBy?: string;
}
export interface TaskDecision {
    id: string;
    status: Status;
    /** Reliable enough on the base to block alone. */
    guarded: boolean;
    stored: Counts | null;
    /** Trials of this run. */
    baseline: Counts;
    candidate: Counts;
    /** Replay cleared it, so it needed no trial. */
    replayed?: boolean;
}
export interface Decision {
    verdict: Verdict;
    /** The most important first. */
    reasons: Reason[];
    tasks: TaskDecision[];
    /** How many times the plan had to wait for outcomes, along its longest chain. */
    rounds: number;
}
export interface Progress {
    done: number;
    running: number;
    /** Trials known to be needed that have not started. */
    waiting: number;
    costUsd: number | null;
    secondsLeft: number | null;
}
