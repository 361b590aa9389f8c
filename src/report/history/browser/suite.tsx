import * as Plot from "@observablehq/plot";
import type { JSX } from "preact";
import { compact, dollars, duration, percent, range } from "../../../lib/text/format.ts";
import { Chart, seriesColor } from "../../html/browser/chart.tsx";
import { type History, type Point, TREND_RUNS } from "../model.ts";
import { commitOf, dayOf, notesOf } from "../wording.ts";
import { Commit, RunLink } from "./commit.tsx";
import { RATE_AXIS, dotRadius, plotRuns } from "./plot-runs.ts";

type Row = Point & { x: number };

const [CONTROL, TREND, SCORE] = [seriesColor(0), seriesColor(1), seriesColor(2)];
/** Lines and areas break between segments. */
const BY_SEGMENT = { x: "x", z: "segment" };
const MOST_LISTED = 8;
const FIGURES = [
  { key: "costUsd", title: "Cost per task", format: dollars },
  { key: "tokens", title: "Tokens per task", format: compact },
  { key: "seconds", title: "Time per task", format: duration },
] as const;

export function PassRate({ history }: { history: History }): JSX.Element {
  const rows = rowsOf(history);
  const isBad = ({ broke, excluded }: Row): boolean => broke.length > 0 || excluded !== null;
  const changed = rows.filter(({ changes }) => changes.length > 0);
  const listed = rows.filter((row) => row.changes.length > 0 || isBad(row)).slice(-MOST_LISTED);
  const control = rows.findLast((row) => row.control)?.control?.treatment;
  const isScored = rows.some(({ scoreTrend }) => scoreTrend !== null);
  const justBefore = ({ x }: Row): number => x - 0.5;
  const draw = (width: number): Element =>
    plotRuns(history.runs, width, {
      height: width < 500 ? 240 : 320,
      marginTop: 24,
      y: RATE_AXIS,
      marks: [
        decayMarks(history),
        Plot.ruleX(rows.filter(isBad), { x: "x", stroke: "var(--bad)", strokeWidth: 1.5 }),
        Plot.ruleX(changed, { x: justBefore, stroke: "var(--muted)", strokeDasharray: "3 3", strokeOpacity: 0.7 }),
        Plot.text(listed, {
          x: (row: Row) => (isBad(row) ? row.x : justBefore(row)),
          text: (_, index) => index + 1,
          frameAnchor: "top",
          dy: -16,
        }),
        Plot.areaY(rows, {
          ...BY_SEGMENT,
          y1: (row: Row) => row.trend?.low,
          y2: (row: Row) => row.trend?.high,
          fill: TREND,
          fillOpacity: 0.12,
        }),
        Plot.dot(rows, { x: "x", y: "passRate", r: dotRadius(rows.length, width), fill: TREND, fillOpacity: 0.5 }),
        Plot.lineY(rows, { ...BY_SEGMENT, y: (row: Row) => row.control?.trend, stroke: CONTROL, strokeWidth: 2 }),
        Plot.lineY(rows, { ...BY_SEGMENT, y: (row: Row) => row.trend?.value, stroke: TREND, strokeWidth: 2 }),
        isScored ? Plot.lineY(rows, { ...BY_SEGMENT, y: "scoreTrend", stroke: SCORE, strokeWidth: 2 }) : null,
        Plot.tip(rows, Plot.pointerX({ x: "x", y: (row: Row) => row.trend?.value, title: describe })),
      ],
    });
  return (
    <section class="card">
      <h2>Pass rate{isScored && " and score"}</h2>
      <p class="row small">
        <Key color={TREND} shape="dot" text="one run" />
        <Key color={TREND} shape="line" text={`last ${TREND_RUNS} runs, with 95% interval`} />
        {isScored && <Key color={SCORE} shape="line" text={`mean score, last ${TREND_RUNS} runs`} />}
        {control !== undefined && <Key color={CONTROL} shape="line" text={`control (${control})`} />}
        {history.decay && <Key color="var(--warn)" shape="line" text="slow decay: best and recent period" />}
      </p>
      <Chart label="The pass rate of each run and its trend. The table of runs has the figures." draw={draw} />
      {listed.length > 0 && (
        <ol class="marks small">
          {listed.map((row) => (
            <li>
              <Commit run={row} />: <b class={isBad(row) ? "toned bad" : undefined}>{notesOf(row)}</b> (
              <RunLink index={row.x} />)
            </li>
          ))}
        </ol>
      )}
      <p class="muted small">
        Lines stop where the tasks or the model changed, since results on the two sides cannot be compared. A red line
        marks a run that found a break or has no result. The trend never averages across a break.
      </p>
    </section>
  );
}

export function Figures({ history }: { history: History }): JSX.Element | null {
  const rows = rowsOf(history);
  const known = FIGURES.filter(({ key }) => rows.some((row) => row[key] !== null));
  if (known.length === 0) return null;
  return (
    <div class="figures">
      {known.map(({ key, title, format }) => (
        <section class="card">
          <h2>
            {title} <span class="muted">{format(rows.at(-1)?.[key])}</span>
          </h2>
          <Chart
            label={`${title}, for each run. The table of runs has the figures.`}
            draw={(width) =>
              plotRuns(history.runs, width, {
                height: 150,
                y: { zero: true, nice: true, ticks: 3, tickFormat: (value: number) => format(value) },
                marks: [
                  Plot.lineY(rows, { ...BY_SEGMENT, y: key, stroke: TREND, strokeWidth: 1.2 }),
                  Plot.dot(rows, { x: "x", y: key, r: dotRadius(rows.length, width) / 1.5, fill: TREND }),
                ],
              })
            }
          />
        </section>
      ))}
    </div>
  );
}

function Key({ color, shape, text }: { color: string; shape: "dot" | "line"; text: string }): JSX.Element {
  return (
    <span>
      <span class={`key key-${shape}`} style={{ background: color }} /> {text}
    </span>
  );
}

function decayMarks({ decay }: History): Plot.Markish {
  const stretches = decay ? [decay.best, decay.recent] : [];
  const edges = { x1: ({ from }: { from: number }) => from - 0.5, x2: ({ to }: { to: number }) => to + 0.5 };
  return [
    Plot.rectX(stretches, { ...edges, fill: "var(--warn-soft)" }),
    Plot.ruleY(stretches, { ...edges, y: "passRate", stroke: "var(--warn)", strokeWidth: 2 }),
  ];
}

function rowsOf({ runs }: History): Row[] {
  return runs.map((run, x) => ({ ...run, x }));
}

function describe(row: Row): string {
  const trend = row.trend ? `trend ${percent(row.trend.value)} (${range(row.trend, percent)})` : "";
  const score = row.score === null ? "" : `score ${percent(row.score)}`;
  return [`${commitOf(row)}, ${dayOf(row)}`, row.subject, `passed ${percent(row.passRate)}`, trend, score, notesOf(row)]
    .filter(Boolean)
    .join("\n");
}
