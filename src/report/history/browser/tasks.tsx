import * as Plot from "@observablehq/plot";
import type { JSX } from "preact";
import { useCallback, useState } from "preact/hooks";
import { rateOf, totalOf } from "../../../decide/stats/counts.ts";
import { mean } from "../../../decide/stats/sums.ts";
import { known } from "../../../lib/collections.ts";
import { fraction, percent } from "../../../lib/text/format.ts";
import { Chart, seriesColor } from "../../html/browser/chart.tsx";
import { usePages } from "../../html/browser/pages.tsx";
import type { History, TaskTrend } from "../model.ts";
import { rolling } from "../rolling-window.ts";
import { GUARDED_MEANING, TASK_TONES, commitOf, dayOf, recentCounts, worstFirst } from "../wording.ts";
import { RATE_AXIS, dotRadius, plotRuns } from "./plot-runs.ts";

type Row = Record<"x" | "segment" | "passed" | "trials" | "trend", number> &
  Record<"score" | "scoreTrend", number | null>;

const PAGE = 30;
const [COLOR, SCORE_COLOR] = [seriesColor(1), seriesColor(2)];

export function Tasks({ history }: { history: History }): JSX.Element {
  const [filter, setFilter] = useState("");
  const found = worstFirst(history.tasks).filter(({ id }) => id.toLowerCase().includes(filter.toLowerCase()));
  const [shown, more] = usePages(found, PAGE);
  return (
    <section class="card">
      <div class="row spread">
        <h2>Tasks</h2>
        <input
          type="search"
          class="screen-only"
          aria-label="Find a task"
          placeholder="Find a task"
          onInput={(event) => setFilter(event.currentTarget.value)}
        />
      </div>
      <div>
        {shown.map((task) => (
          <Task key={task.id} task={task} history={history} />
        ))}
      </div>
      {found.length === 0 && <p class="muted">No task has that in its name.</p>}
      {more}
      <p class="muted small">
        Counts are each task's recent trials, and a broken task's trials since it broke. Open a task to see every run.{" "}
        {GUARDED_MEANING}
      </p>
    </section>
  );
}

function Task({ task, history: { runs } }: { task: TaskTrend; history: History }): JSX.Element {
  const [open, setOpen] = useState(false);
  const small = useCallback(
    (width: number): Element => {
      const rows = rowsOf(task);
      const scales = { x: { domain: [-0.5, runs.length - 0.5] }, y: { domain: [0, 1] } };
      const marks = [
        Plot.ruleY([0, 1], { stroke: "var(--line)" }),
        trendOf(rows),
        Plot.dot(rows.slice(-1), { x: "x", y: "trend", r: 2.5, fill: COLOR }),
      ];
      return Plot.plot({ width, height: 30, margin: 3, axis: null, ...scales, marks });
    },
    [task, runs],
  );
  const large = (width: number): Element => {
    const rows = rowsOf(task);
    const title = (row: Row): string => {
      const run = runs[row.x];
      const score = row.score === null ? "" : `\nscore ${percent(row.score)}`;
      return `${run ? `${commitOf(run)}, ${dayOf(run)}` : ""}\npassed ${fraction(row)}\ntrend ${percent(row.trend)}${score}`;
    };
    const marks = [
      Plot.dot(rows, {
        x: "x",
        y: (row: Row) => rateOf(row),
        r: dotRadius(runs.length, width),
        fill: COLOR,
        fillOpacity: 0.5,
      }),
      trendOf(rows),
      Plot.tip(rows, Plot.pointerX({ x: "x", y: "trend", title })),
    ];
    return plotRuns(runs, width, { height: 200, y: RATE_AXIS, marks });
  };
  return (
    <details class="task" onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        <span class="name">
          <code>{task.id}</code> {task.holdout && <span class="pill neutral">holdout</span>}
        </span>
        <span class={`pill ${TASK_TONES[task.status]}`}>{task.status}</span>
        <span class="number">
          {fraction(recentCounts(task))}
          {task.score !== null && <span class="score muted small">score {percent(task.score)}</span>}
        </span>
        <Chart label="Its trend" draw={small} />
      </summary>
      {open && <Chart label={`The pass rate of ${task.id} in each run. tasks.csv has the figures.`} draw={large} />}
    </details>
  );
}

function trendOf(rows: Row[]): Plot.Markish {
  const line = { x: "x", z: "segment", strokeWidth: 1.5 };
  return [
    rows.some(({ scoreTrend }) => scoreTrend !== null)
      ? Plot.lineY(rows, { ...line, y: "scoreTrend", stroke: SCORE_COLOR })
      : null,
    Plot.lineY(rows, { ...line, y: "trend", stroke: COLOR }),
  ];
}

function rowsOf({ points, score: current }: TaskTrend): Row[] {
  const tried = points.filter(([, , , trials]) => trials > 0);
  const windows = rolling(tried, ([, , , , level]) => level);
  return tried.map(([x, segment, , , , passed, trials, score], index) => {
    const window = windows[index] ?? [];
    const pooled = totalOf(window.map(([, , passed, trials]) => ({ passed, trials })));
    const scores =
      current === null
        ? { score: null, scoreTrend: null }
        : { score, scoreTrend: mean(known(window.map((point) => point[7]))) };
    return { x, segment, passed, trials, trend: rateOf(pooled), ...scores };
  });
}
