export interface Counts {
    passed: number;
    trials: number;
}
/** One task, or one table, in both arms. */
export interface TwoArms {
    baseline: Counts;
    candidate: Counts;
}
/** Zero where there are no trials, so ask that first wherever the rate is shown. */
export declare function rateOf({ passed, trials }: Counts): number;
/** The counts alone, as a new object. Nothing counts as no trials. */
export declare function bare(counts?: Counts): Counts;
export declare function totalOf(all: readonly Counts[]): Counts;
/** The passes and trials among attempts that all have an outcome. */
export declare function countsOf(done: readonly {
    outcome: string;
}[]): Counts;
