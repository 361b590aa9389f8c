import { outcomesOf } from "../../../decide/attempts.ts";
import { FIGURES, type Measured, isNumeric } from "../../../decide/metrics.ts";
import { meanInterval, meanRate, quantileInterval } from "../../../decide/stats/intervals.ts";
import { mean, quantile, sum } from "../../../decide/stats/sums.ts";
import { known, recordOf } from "../../../lib/collections.ts";
import type { TrialRecord } from "../../../results/model.ts";
import type { Figure, ArmFigures, CellSample } from "../model.ts";
import { valuesOf } from "./cell.ts";

const LARGEST_K = 10;

/** An arm's figures, from one sample for each task and from its attempts. */
export function figuresOf(samples: CellSample[], attempts: TrialRecord[]): ArmFigures {
  const planned = outcomesOf(attempts).filter((trial) => trial.planned);
  const seconds = valuesOf(planned, "seconds");
  // Stored trials keep only their mean, and a quantile of some tasks would not represent the arm.
  const timed = samples.every(({ from }) => from === "run") ? seconds : [];
  return {
    passRate: meanRate(samples),
    passK: passK(samples),
    ...recordOf(FIGURES, (figure) => meanOf(figure, samples, planned)),
    score: scoreOf(samples, planned),
    costPerSuccessUsd: costPerSuccess(samples, planned),
    medianSeconds: quantileOf(timed, 0.5),
    p95Seconds: quantileOf(timed, 0.95),
    errorRate: meanRate([
      { passed: attempts.filter(({ outcome }) => outcome === "error").length, trials: attempts.length },
    ]),
  };
}

/** A task with one check has no score of its own. Left out, it could break while the arm's score rose. */
function scoreOf(samples: CellSample[], planned: TrialRecord[]): Figure | null {
  if (samples.every(({ score }) => score === null)) return null;
  const scored = samples.map((sample) => ({ ...sample, score: sample.score ?? sample.passed / sample.trials }));
  const figure = meanOf("score", scored, planned);
  const n = sum(samples.map(({ trials }) => trials));
  return figure && { ...figure, high: figure.high && Math.min(1, figure.high), n };
}

function meanOf(metric: Measured, samples: CellSample[], planned: TrialRecord[]): Figure | null {
  const measured = samples.filter((sample) => sample[metric] !== null);
  const means = known(measured.map((sample) => sample[metric]));
  const value = mean(means);
  if (value === null) return null;
  const fresh = valuesOf(planned, metric);
  const n = fresh.length + sum(measured.filter(({ from }) => from === "stored").map(({ trials }) => trials));
  if (metric !== "uncachedCostUsd" && metric !== "score" && !isNumeric(metric)) {
    return meanRate(measured.map(({ [metric]: rate, trials }) => ({ passed: (rate ?? 0) * trials, trials })));
  }
  const interval = meanInterval(means.length > 1 ? means : fresh);
  return { value, low: interval && Math.max(0, interval.low), high: interval && interval.high, n };
}

/** Up to the fewest trials that any task has, so that every k is over the same tasks. */
function passK(samples: CellSample[]): ArmFigures["passK"] {
  const most = samples.reduce((fewest, { trials }) => Math.min(fewest, trials), LARGEST_K);
  const n = sum(samples.map(({ trials }) => trials));
  const figures = Array.from({ length: most }, (_, index) => {
    const k = index + 1;
    // Of all the ways to draw k of a task's trials, the share where each passed. They hold trials / k separate draws.
    const draws = samples.map(({ passed, trials }) => {
      let share = 1;
      for (let drawn = 0; drawn < k; drawn++) share *= Math.max(0, passed - drawn) / (trials - drawn);
      return { passed: (share * trials) / k, trials: trials / k };
    });
    const rate = meanRate(draws);
    return rate && { k, ...rate, n };
  });
  return known(figures);
}

function costPerSuccess(samples: CellSample[], planned: TrialRecord[]): Figure | null {
  const cost = meanOf("costUsd", samples, planned);
  const rate = meanRate(samples.filter(({ costUsd }) => costUsd !== null));
  if (!cost || !rate || rate.value === 0) return null;
  return {
    value: cost.value / rate.value,
    low: cost.low === null ? null : cost.low / rate.high,
    high: cost.high === null ? null : cost.high / rate.low,
    n: cost.n,
  };
}

function quantileOf(values: number[], share: number): Figure | null {
  const value = quantile(values, share);
  if (value === null) return null;
  return { value, low: null, high: null, ...quantileInterval(values, share), n: values.length };
}
