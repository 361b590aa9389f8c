import { METRICS, METRIC_TABLE } from "../../decide/metrics.ts";
import type { Counts, Metric, Stored } from "../../decide/model.ts";
import { countsOf, rateOf } from "../../decide/stats/counts.ts";
import { type Interval, meanRate, wilson } from "../../decide/stats/intervals.ts";
import { quantile, sumIfKnown } from "../../decide/stats/sums.ts";
import { meansOf } from "../../decide/summary.ts";
import { commandLine } from "../../lib/text/command-line.ts";
import { dollars, duration, percent, plural, range, whole } from "../../lib/text/format.ts";
import { type Block, type Line, code, line, paragraph, sentence, table } from "../../report/scorecard/document.ts";
import { SHOWN_METRICS } from "../../report/scorecard/metrics.ts";
import { withDefinitions } from "../../report/scorecard/wording/terms.ts";
import type { TrialRecord } from "../../results/model.ts";
import { type Breach, type Unapplied, breachText } from "./findings.ts";

/** Means per trial. Null is unknown. */
export interface SideFigures extends Record<Metric, number | null> {
  trials: number;
  passRate: number | null;
  passInterval: Interval | null;
}

export interface TracesResult {
  format: 1;
  suite: string;
  /** Conversations that were read, and those of them in the sample. */
  found: number;
  traces: number;
  /** Those with an outcome. */
  scored: Counts;
  live: SideFigures & { medianSeconds: number | null; p95Seconds: number | null };
  /** The stored baseline, where there is one. */
  stored: SideFigures | null;
  judgeCostUsd: number | null;
  drafts: { file: string; tasks: number } | null;
  breaches: Breach[];
  unapplied: Unapplied[];
  /** What could not be read, each with its place. */
  errors: string[];
  /** The name that `history` knows these figures by, where they were recorded. */
  history: string | null;
  warnings: string[];
  report: string;
}

export function liveFigures(
  trials: readonly TrialRecord[],
): Pick<TracesResult, "traces" | "scored" | "live" | "judgeCostUsd"> {
  const scored = countsOf(trials.filter(({ outcome }) => outcome !== "error"));
  const seconds = trials.flatMap((trial) => trial.seconds ?? []);
  const judged = trials.map((trial) => trial.judgeCostUsd).filter((cost) => cost !== undefined);
  const live = {
    trials: trials.length,
    passRate: scored.trials > 0 ? rateOf(scored) : null,
    passInterval: scored.trials > 0 ? wilson(scored) : null,
    ...meansOf(trials, METRICS),
    medianSeconds: quantile(seconds, 0.5),
    p95Seconds: quantile(seconds, 0.95),
  };
  return { traces: trials.length, scored, live, judgeCostUsd: sumIfKnown(judged) };
}

export function storedFigures(tasks: readonly Stored[]): SideFigures | null {
  const rate = meanRate(tasks);
  return (
    rate && {
      trials: rate.n,
      passRate: rate.value,
      passInterval: { low: rate.low, high: rate.high },
      ...meansOf(tasks, METRICS),
    }
  );
}

/** For the report, which has a row for the traces alone. */
export function storedWords(stored: SideFigures): string {
  const figures = SHOWN_METRICS.filter((metric) => stored[metric] !== null).map(
    (metric) => `${METRIC_TABLE[metric].title} ${METRIC_TABLE[metric].format(stored[metric])}`,
  );
  const all = [`pass rate ${percent(stored.passRate)}`, ...figures].join(", ");
  return `These are live traces. The suite's own ${plural(stored.trials, "stored trial")} had: ${all}.`;
}

export function tracesBlocks(result: TracesResult): Block[] {
  const { suite, traces, scored, live, stored, judgeCostUsd, drafts, warnings, report } = result;
  const headline =
    scored.trials > 0
      ? `${whole(scored.passed)} of ${plural(scored.trials, "scored trace")} passed`
      : `none of ${plural(traces, "trace")} could be scored`;
  const { breaches, unapplied, errors, history } = result;
  const [count, what] =
    breaches.length > 0
      ? [breaches.length, "breached"]
      : [new Set(unapplied.map(({ check }) => check)).size, "not applied"];
  const caveat = count > 0 ? `, with ${plural(count, "critical check")} ${what}` : "";
  const tone =
    breaches.length > 0 ? "bad" : count > 0 || errors.length > 0 || scored.trials < traces ? "warn" : "neutral";
  const row = (name: string, side: SideFigures): Line[] =>
    [
      name,
      whole(side.trials),
      `${percent(side.passRate)}${side.passInterval ? ` (${range(side.passInterval, percent)})` : ""}`,
      ...SHOWN_METRICS.map((metric) => METRIC_TABLE[metric].format(side[metric])),
    ].map((text) => [text]);
  const titles = ["trials", "pass rate", ...SHOWN_METRICS.map((metric) => METRIC_TABLE[metric].title)];
  const notes = [
    ...result.breaches.map(breachText),
    ...(live.medianSeconds === null
      ? []
      : [`Live latency: median ${duration(live.medianSeconds)}, 95th percentile ${duration(live.p95Seconds)}.`]),
    ...(judgeCostUsd === 0
      ? []
      : [`The judge cost ${judgeCostUsd === null ? "an unknown amount" : dollars(judgeCostUsd)}.`]),
    ...warnings,
  ];
  return [
    { kind: "heading", tone, line: [`${suite}: ${headline}${caveat}`] },
    ...withDefinitions(
      table(
        [{ title: "" }, ...titles.map((title) => ({ title, numeric: true }))],
        [row("live", live), ...(stored ? [row("suite", stored)] : [])],
      ),
    ),
    { kind: "list", items: notes.map((note) => sentence(note)) },
    ...(drafts
      ? [paragraph(line`Drafted ${plural(drafts.tasks, "task")} from the failures: ${code(drafts.file, Infinity)}`)]
      : []),
    ...(history === null
      ? []
      : [paragraph(line`Recorded. For the trend, run ${code(commandLine(["history", history], {}), Infinity)}`)]),
    paragraph(line`Report: ${code(report, Infinity)}`),
  ];
}
