import { oneLine } from "../../lib/text/escape.ts";
import { fraction, percent, plural } from "../../lib/text/format.ts";
import { type Block, type Line, code, paragraph, sentence, strong, table } from "../scorecard/document.ts";
import type { History, Point, TaskPoint, TaskTrend } from "./model.ts";
import {
  GUARDED_MEANING,
  TASK_TONES,
  basisOf,
  commitOf,
  dayOf,
  columnsOf,
  headlineOf,
  notesOf,
  recentCounts,
  toneOf,
  worstFirst,
} from "./wording.ts";

const MOST_TASKS = 40;
const LONGEST_SUBJECT = 28;

/** The last runs, and each task over the same runs. */
export function historyBlocks(history: History, last: number): Block[] {
  const { runs, alerts, warnings } = history;
  const from = Math.max(0, runs.length - last);
  const tasks = worstFirst(history.tasks).filter(({ status }) => status !== "removed");
  const figures = columnsOf(runs);
  const rowOf = (run: Point): Line[] => [
    [dayOf(run)],
    [code(commitOf(run))],
    [oneLine(run.subject ?? "", LONGEST_SUBJECT)],
    ...figures.map(({ cell }) => [cell(run)]),
    [notesOf(run)],
  ];
  const runRows = runs.slice(from).map(rowOf);
  const numbers = figures.map(({ title }) => ({ title, numeric: true }));
  const isScored = tasks.some(({ score }) => score !== null);
  const scoreColumn = isScored ? [{ title: "score", numeric: true }] : [];
  const more = tasks.length > MOST_TASKS ? ` The site has all ${plural(tasks.length, "task")}.` : "";
  return [
    { kind: "heading", line: [headlineOf(history)], tone: toneOf(history) },
    paragraph([basisOf(history)]),
    { kind: "list", items: [...alerts, ...warnings].map((text) => sentence(text)) },
    table([{ title: "recorded" }, { title: "commit" }, { title: "subject" }, ...numbers, { title: "" }], runRows),
    table(
      [{ title: "task" }, { title: "recent", numeric: true }, ...scoreColumn, { title: "status" }, { title: "runs" }],
      tasks.slice(0, MOST_TASKS).map((task) => taskRow(task, from, isScored)),
    ),
    {
      kind: "small",
      line: [
        `${runRows.length} of ${plural(runs.length, "run")}. ● passed, ◐ partly, ○ failed, · not run, │ not comparable. ${GUARDED_MEANING}${more}`,
      ],
    },
  ];
}

function taskRow(task: TaskTrend, from: number, isScored: boolean): Line[] {
  const { id, status, points } = task;
  const shown = points.filter(([run]) => run >= from);
  const marks = shown.map((point, index) => (point[1] === (shown[index - 1] ?? point)[1] ? "" : "│") + markOf(point));
  const score = isScored ? [[percent(task.score)]] : [];
  return [
    [code(id, 60)],
    [fraction(recentCounts(task))],
    ...score,
    [strong(status, TASK_TONES[status])],
    [marks.join("")],
  ];
}

function markOf([, , passed, trials]: TaskPoint): string {
  if (trials === 0) return "·";
  return passed === trials ? "●" : passed === 0 ? "○" : "◐";
}
