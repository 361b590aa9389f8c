import { join } from "node:path";
import { makeBadge } from "badge-maker";
import { rounded } from "../../decide/stats/sums.ts";
import { toCsv } from "../../lib/input/table/csv.ts";
import { oneLine } from "../../lib/text/escape.ts";
import { percent } from "../../lib/text/format.ts";
import { makeFolder, writeWhole } from "../../results/files.ts";
import { renderPage } from "../html/page.ts";
import type { History } from "./model.ts";
import { basisOf, endsInOutage, headlineOf, notesOf, toneOf } from "./wording.ts";

const COLORS = { good: "#2e7d32", warn: "#9a6700", bad: "#c62828", neutral: "#57606d" };

/** Writes a folder that any static host can serve, and returns the path of its page. */
export function writeSite(history: History, dir: string): string {
  const fallback = [headlineOf(history), basisOf(history), ...history.alerts].join("\n");
  const files = {
    "index.html": renderPage({ title: `${history.suite}: history`, bundle: "history", data: { history }, fallback }),
    "badge.svg": badgeOf(history),
    "runs.csv": toCsv(runRows(history)),
    "tasks.csv": toCsv(taskRows(history)),
  };
  makeFolder(dir);
  for (const [name, content] of Object.entries(files)) writeWhole(join(dir, name), content);
  return join(dir, "index.html");
}

/** The colour says whether anything is broken or decaying. What rate is good depends on how hard the tasks are. */
function badgeOf(history: History): string {
  const rate = history.runs.at(-1)?.trend?.value;
  const tone = toneOf(history);
  return makeBadge({
    label: oneLine(history.suite, 40),
    message: endsInOutage(history) ? "no result" : rate === undefined ? "unknown" : `${percent(rate)} pass`,
    color: COLORS[rate === undefined && tone !== "bad" ? "neutral" : tone],
  });
}

type Rows = Parameters<typeof toCsv>[0];

function runRows({ runs }: History): Rows {
  return runs.map((run, index) => ({
    run: index + 1,
    commit: run.commit,
    committed_at: run.committedAt,
    recorded_at: run.recordedAt,
    version: run.version,
    treatment: run.treatment,
    model: run.model,
    segment: run.segment,
    pass_rate: cellOf(run.passRate),
    trend: cellOf(run.trend?.value),
    trend_low: cellOf(run.trend?.low),
    trend_high: cellOf(run.trend?.high),
    control_trend: cellOf(run.control?.trend),
    cost_usd: cellOf(run.costUsd),
    tokens: cellOf(run.tokens),
    seconds: cellOf(run.seconds),
    spent_trials: run.spent.trials,
    spent_usd: cellOf(run.spent.costUsd),
    notes: notesOf(run),
    subject: run.subject,
    excluded: run.excluded,
    score: cellOf(run.score),
    score_trend: cellOf(run.scoreTrend),
  }));
}

function taskRows({ runs, tasks }: History): Rows {
  return tasks.flatMap(({ id, points }) =>
    points.map(([index, segment, passed, trials, , allPassed, allTrials, score]) => {
      const { commit, recordedAt } = runs[index] ?? {};
      return {
        task: id,
        run: index + 1,
        commit,
        recorded_at: recordedAt,
        segment,
        passed,
        trials,
        all_passed: allPassed,
        all_trials: allTrials,
        score: cellOf(score),
      };
    }),
  );
}

function cellOf(value: number | null | undefined): number | null {
  return value == null ? null : rounded(value);
}
