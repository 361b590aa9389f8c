import * as Plot from "@observablehq/plot";
import { percent } from "../../../lib/text/format.ts";
import type { Point } from "../model.ts";
import { commitOf, dayOf } from "../wording.ts";

const TICK_SPACING = 110;

export const RATE_AXIS: Plot.ScaleOptions = { domain: [0, 1], ticks: 5, tickFormat: (rate: number) => percent(rate) };

/** A chart with one step along x for each run. */
export function plotRuns(runs: readonly Point[], width: number, options: Plot.PlotOptions): Element {
  const steps = Math.max(1, Math.floor(width / TICK_SPACING) - 1);
  const stride = Math.max(1, Math.ceil((runs.length - 1) / steps));
  const label = (index: number): string => {
    const run = runs[index];
    return run ? `${commitOf(run)}\n${dayOf(run)}` : "";
  };
  return Plot.plot({
    width,
    marginLeft: 48,
    marginRight: 36,
    marginBottom: 40,
    ...options,
    x: {
      domain: [-0.5, runs.length - 0.5],
      ticks: runs.flatMap((_, index) => ((runs.length - 1 - index) % stride === 0 ? index : [])),
      tickFormat: label,
      label: null,
    },
    y: { grid: true, label: null, ...options.y },
  });
}

/** Dots shrink as they crowd. */
export function dotRadius(count: number, width: number): number {
  return Math.max(0.8, Math.min(3, width / count / 2));
}
