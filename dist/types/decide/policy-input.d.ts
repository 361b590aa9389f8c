import type { Difficulty, Metric } from "./model.ts";
/** `0.25` or `"25%"`. */
export type Share = number | string;
/** The keys under a suite's `gate` that steer the verdict. Written out, so that the declarations need no zod. */
export interface PolicyInput {
    /** The highest acceptable chance that one run blocks a harmless change. The default is 0.05. */
    alpha?: number;
    /** The one drop to look for, as a share of a task's pass rate. The default looks for drops of half or more. 0.95 costs least. */
    drop?: Share;
    /** False never runs the base, and compares `trials` per task with the stored baseline. */
    confirm?: boolean;
    /** Trials per task where `confirm` is false. The default is 5. */
    trials?: number;
    /** Pass rates that the suite, a tag or a difficulty must not fall under. */
    floors?: {
        passRate: Share;
        tag?: string;
        difficulty?: Difficulty;
    }[];
    /** How much more than the base the tasks may use in total. `p95Seconds` limits the 95th percentile of time. */
    maxIncrease?: {
        [Name in Metric | "p95Seconds"]?: Share;
    };
    /** `time` is written as `"45m"`. Running out is `inconclusive`. */
    budget?: {
        costUsd?: number;
        trials?: number;
        time?: string;
    };
}
