import type { Difficulty, Metric } from "./model.ts";
/** `0.25` or `"25%"`. */
export type Share = number | string;
/** The keys under a suite's `gate` that steer the verdict. Written out, so that the declarations need no zod. */
export interface PolicyInput {
    /** The ceiling on statistical false blocks, for one run. The default is 0.05. */
    alpha?: number;
    /** The fall to catch, as a share of a task's pass rate. The default is 0.95; less costs more trials. */
    drop?: Share;
    /** False never runs the base, and compares `trials` a task with the stored baseline. */
    confirm?: boolean;
    /** Trials a task where `confirm` is false. The default is 5. */
    trials?: number;
    /** Pass rates that the suite, a tag or a difficulty must not fall under. */
    floors?: {
        passRate: Share;
        tag?: string;
        difficulty?: Difficulty;
    }[];
    /** How much more than the base a typical trial may use. */
    maxIncrease?: {
        [Name in Metric]?: Share;
    };
    /** `time` is written as `"45m"`. Running out is `inconclusive`. */
    budget?: {
        costUsd?: number;
        trials?: number;
        time?: string;
    };
}
