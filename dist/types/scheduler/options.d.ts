import type { Attempt, LogEntry, Progress, Stop, TrialRequest, TrialResult } from "../decide/model.ts";
export interface RunnerOptions<Result extends TrialResult = TrialResult> {
    /** Runs one trial. Whatever it throws stops the run; trouble that is worth a retry is the outcome `error`. */
    runTrial: (request: TrialRequest) => Promise<Result> | Result;
    /** What `onTrial` was given in an earlier run of the same tasks and policy, to go on from. */
    log?: readonly LogEntry<Result>[];
    /** Called as each attempt ends, errors included. A promise that it returns is waited for. */
    onTrial?: (attempt: Attempt<Result>) => unknown;
    /** Called when a budget ends the run. */
    onStop?: (stop: Stop) => unknown;
    onProgress?: (progress: Progress) => void;
    /** Trials at a time. The default is 4. */
    concurrency?: number;
    /** Further attempts at a trial that ends in `error`. The default is 2. */
    retries?: number;
    /** Ends the run, which then throws the signal's reason. */
    signal?: AbortSignal;
    /** Every trial's seed follows from this one. */
    seed?: number | string;
}
export declare const DEFAULT_CONCURRENCY = 4;
export declare const DEFAULT_RETRIES = 2;
