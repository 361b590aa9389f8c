/** What metrics are measured from. Null where the agent does not report it. */
export interface TrialObservation {
    usage: {
        inputTokens: number | null;
        outputTokens: number | null;
        costUsd: number | null;
    };
    seconds: number | null;
    calls: readonly {
        tool: string;
    }[] | null;
    frictions: readonly {
        kind: string;
    }[] | null;
    handedOver: boolean | null;
}
export interface MetricSpec<Value extends number | boolean = number | boolean> {
    measure: (trial: TrialObservation) => Value | null;
    /** Amounts are compared by ratios. Counts and rates are often zero, so they are compared by differences. */
    scale: Value extends boolean ? "rate" : "amount" | "count";
    /** In a sentence. */
    name: string;
    /** Over a column. */
    title: string;
    format: (mean: number | null | undefined) => string;
    /** The least rise of the mean that a scorecard points out. */
    smallestRise: number;
    /** It is usually so near zero that its change in percent would mislead. */
    nearZero?: boolean;
    /** Describes its key in a `max` check. */
    description: Value extends boolean ? undefined : string;
}
/**
 * An entry here is measured in each trial, logged, stored, shown in the scorecard, and can be limited by
 * `gate.maxIncrease` and a `max` check. Add new ones at the end: the order shows in the names of `max` checks.
 */
declare const TABLE: {
    /** What the agent cost. */
    costUsd: MetricSpec<number>;
    tokens: MetricSpec<number>;
    seconds: MetricSpec<number>;
    steps: MetricSpec<number>;
    friction: MetricSpec<number>;
    fallback: MetricSpec<boolean>;
};
export type Metric = keyof typeof TABLE;
export type NumericMetric = {
    [Name in Metric]: MetricValues[Name] extends boolean | null | undefined ? never : Name;
}[Metric];
/** One trial's metrics. One that is missing or null is unknown. */
export type MetricValues = {
    [Name in keyof typeof TABLE]?: ReturnType<(typeof TABLE)[Name]["measure"]>;
};
export declare const METRIC_TABLE: Record<Metric, MetricSpec>;
export declare const METRICS: Metric[];
/** What is kept of each trial: the metrics, the cost that arms are compared by, and the score. */
export declare const FIGURES: readonly [...("costUsd" | "fallback" | "friction" | "seconds" | "steps" | "tokens")[], "uncachedCostUsd", "score"];
export type Measured = (typeof FIGURES)[number];
export declare function isNumeric(metric: Metric): metric is NumericMetric;
/** All metrics, with these in front. */
export declare function metricsStartingWith(...first: Metric[]): Metric[];
export declare function measure(trial: TrialObservation): MetricValues;
/** A trial's metrics without its other fields. */
export declare function metricsOf(trial: MetricValues): MetricValues;
export {};
