// The package's declarations and the browser's bundles are made from this file, so it needs neither zod nor Node.
import { compact, decimal, dollars, duration, percent } from "../lib/text/format.ts";

/** What metrics are measured from. Null where the agent does not report it. */
export interface TrialObservation {
  usage: { inputTokens: number | null; outputTokens: number | null; costUsd: number | null };
  seconds: number | null;
  calls: readonly { tool: string }[] | null;
  frictions: readonly { kind: string }[] | null;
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
const TABLE = {
  /** What the agent cost. */
  costUsd: numeric({
    measure: ({ usage }) => usage.costUsd,
    scale: "amount",
    name: "cost",
    title: "cost per task",
    format: dollars,
    smallestRise: 0,
    description: "Dollars, without the judge's.",
  }),
  tokens: numeric({
    measure: ({ usage: { inputTokens, outputTokens } }) =>
      inputTokens === null || outputTokens === null ? null : inputTokens + outputTokens,
    scale: "amount",
    name: "token use",
    title: "tokens",
    format: compact,
    smallestRise: 0,
    description: "Input and output tokens.",
  }),
  seconds: numeric({
    measure: ({ seconds }) => seconds,
    scale: "amount",
    name: "time",
    title: "time",
    format: duration,
    smallestRise: 1,
    description: "The agent's own time.",
  }),
  steps: numeric({
    measure: ({ calls }) => calls?.length ?? null,
    scale: "count",
    name: "the number of steps",
    title: "steps",
    format: decimal,
    smallestRise: 0.5,
    description: "Tool calls.",
  }),
  friction: numeric({
    measure: ({ frictions }) => frictions?.length ?? null,
    scale: "count",
    name: "friction",
    title: "friction",
    format: decimal,
    smallestRise: 0.25,
    nearZero: true,
    description: "Failed, repeated and refused calls.",
  }),
  fallback: rate({
    measure: ({ handedOver }) => handedOver,
    name: "the fallback rate",
    title: "fallback",
    smallestRise: 0.05,
  }),
};

function numeric(spec: MetricSpec<number>): MetricSpec<number> {
  return spec;
}

/** True or false of one trial, and so a share of many. */
function rate(spec: Pick<MetricSpec<boolean>, "measure" | "name" | "title" | "smallestRise">): MetricSpec<boolean> {
  return { ...spec, scale: "rate", format: percent, description: undefined };
}

export type Metric = keyof typeof TABLE;
export type NumericMetric = {
  [Name in Metric]: MetricValues[Name] extends boolean | null | undefined ? never : Name;
}[Metric];

/** One trial's metrics. One that is missing or null is unknown. */
export type MetricValues = { [Name in keyof typeof TABLE]?: ReturnType<(typeof TABLE)[Name]["measure"]> };

export const METRIC_TABLE: Record<Metric, MetricSpec> = TABLE;
export const METRICS = Object.keys(TABLE) as Metric[];

/** What is kept of each trial: the metrics, the cost that arms are compared by, and the score. */
export const FIGURES = [...METRICS, "uncachedCostUsd", "score"] as const;
export type Measured = (typeof FIGURES)[number];

export function isNumeric(metric: Metric): metric is NumericMetric {
  return METRIC_TABLE[metric].scale !== "rate";
}

/** All metrics, with these in front. */
export function metricsStartingWith(...first: Metric[]): Metric[] {
  return [...new Set([...first, ...METRICS])];
}

export function measure(trial: TrialObservation): MetricValues {
  return Object.fromEntries(METRICS.map((metric) => [metric, METRIC_TABLE[metric].measure(trial)]));
}

/** A trial's metrics without its other fields. */
export function metricsOf(trial: MetricValues): MetricValues {
  return Object.fromEntries(METRICS.map((metric) => [metric, trial[metric]]));
}
