import { METRIC_TABLE } from "../../../decide/metrics.ts";
import type { Status } from "../../../decide/model.ts";
import { rateOf } from "../../../decide/stats/counts.ts";
import { sum } from "../../../decide/stats/sums.ts";
import { groupBy } from "../../../lib/collections.ts";
import { oneLine } from "../../../lib/text/escape.ts";
import { chance, compact, dollars, fraction, percent, plural, points, range, whole } from "../../../lib/text/format.ts";
import {
  armsInOrder,
  cellIn,
  comparisonOf,
  hasColumn,
  hasManyArms,
  haveDifferentTasks,
  isPaired,
  labelOf,
  leadArm,
  leadIndex,
  ranked,
} from "../arms.ts";
import { type Line, type TableBlock, code, line, strong, table } from "../document.ts";
import { SHOWN_METRICS, STATUS_WORDS, shiftText } from "../metrics.ts";
import type { Cell, ScorecardData, CommonFailure, Preview, Slice, TaskRow } from "../model.ts";
import { bySkill, hasSkillGroups, skillOf } from "./skills.ts";

const STATUS_ORDER = Object.keys(STATUS_WORDS);
const SLICE_NAMES: Record<string, string> = {
  clean: "without typos or faults",
  rough: "with injected typos or faults",
  faults: "other tasks with faults",
  open: "not holdout",
  holdout: "holdout (details kept private)",
};
const ERROR_WORDS = /\b(expected|error|assert\w*|fail(ed|ure|s)?|cannot|missing|not ok|not found)\b/i;

/** The most urgent first, and among equals the weakest. Within a status, a skill's tasks stay together. */
export function byUrgency(card: ScorecardData): TaskRow[] {
  const lead = leadIndex(card);
  const rank = ({ status }: TaskRow): number => (status ? STATUS_ORDER.indexOf(status) : 0);
  const rate = ({ cells }: TaskRow): number => (cells[lead]?.trials ? rateOf(cells[lead]) : -1);
  const overall = ({ cells }: TaskRow): number => sum(cells.map((cell) => (cell.trials ? rateOf(cell) : 1)));
  const sorted = card.tasks.toSorted((a, b) => rank(a) - rank(b) || rate(a) - rate(b) || overall(a) - overall(b));
  return [...groupBy(sorted, rank).values()].flatMap((alike) => bySkill(alike).flatMap(({ tasks }) => tasks));
}

/** Counts for each arm. `wide` adds what a task costs. */
export function taskTable(card: ScorecardData, tasks: TaskRow[], { wide = false } = {}): TableBlock {
  const lead = leadArm(card)?.name;
  const arms = card.arms.filter((arm) => hasColumn(card, arm));
  const explains = arms.length <= 2;
  const grouped = hasSkillGroups(card);
  const titleOf = (name: string): string =>
    card.kind === "gate" && name === "baseline" ? `${labelOf(card, name)}, now` : labelOf(card, name);
  return table(
    [
      { title: "skill" },
      { title: "task" },
      { title: "status" },
      { title: isPaired(card) ? `${labelOf(card, "baseline")}, stored` : "stored", numeric: true },
      ...arms.map(({ name }) => ({ title: titleOf(name), numeric: true })),
      { title: "tokens", numeric: true },
      { title: "cost", numeric: true },
      { title: isPaired(card) || arms.length === 1 ? "failing check" : `failing check in ${lead}` },
    ],
    tasks.map((task) => {
      const own = cellIn(card, task, lead);
      const sample = wide && (isPaired(card) || arms.length === 1) ? own?.sample : null;
      const skill = grouped ? skillOf(task) : undefined;
      return [
        skill === undefined ? [] : [code(skill)],
        [code(task.id)],
        task.replayed ? ["replayed"] : statusWords(task.status),
        [fraction(task.stored)],
        ...arms.map(({ name }) => countWords(cellIn(card, task, name), name === lead ? task.status : null)),
        [compact(sample?.tokens)],
        [dollars(sample?.costUsd)],
        explains ? whyWords(task, own) : [],
      ];
    }),
  );
}

/** A bisection has one task and many arms, so each arm gets a row. */
export function versionTable({ arms, tasks: [task] }: ScorecardData): TableBlock {
  return table(
    [{ title: "version" }, { title: "passed", numeric: true }, { title: "failing check" }],
    (task?.cells ?? []).flatMap((cell, index) =>
      cell.trials + cell.errors === 0
        ? []
        : [[[arms[index]!.name], countWords(cell, null), cell.failure ? failureWords(cell.failure) : []]],
    ),
  );
}

export function previewTable(previews: Preview[]): TableBlock {
  return table(
    [{ title: "task" }, { title: "status" }, { title: "this change", numeric: true }, { title: "failing check" }],
    previews.map(({ id, added, cell }) => [
      [code(id)],
      [added ? "new" : "edited"],
      countWords(cell, null),
      cell.failure ? failureWords(cell.failure) : [],
    ]),
  );
}

/** A row for each arm, with a value and its change in one cell. */
export function figureTable(card: ScorecardData): TableBlock {
  const arms = armsInOrder(card).filter(({ tasks }) => tasks > 0);
  const countsTasks = haveDifferentTasks(card);
  const anyErrors = arms.some(({ figures }) => figures.errorRate?.value);
  return table(
    [
      { title: "" },
      { title: "pass rate", numeric: true },
      { title: "tasks", numeric: true },
      { title: "95% interval", numeric: true },
      { title: `points over ${card.comparisons[0]?.against}, on these tasks`, numeric: true },
      { title: "score", numeric: true },
      ...SHOWN_METRICS.map((metric) => ({ title: METRIC_TABLE[metric].title, numeric: true })),
      { title: "errors", numeric: true },
    ],
    arms.map(({ name, from, tasks, figures }) => {
      const { lift, shifts } = comparisonOf(card, name) ?? {};
      return [
        isPaired(card) ? [labelOf(card, name), from === "stored" ? ", stored" : ""] : [code(name)],
        [percent(figures.passRate?.value), lift && !hasManyArms(card) ? ` (${points(lift.value)})` : ""],
        countsTasks ? [whole(tasks)] : [],
        figures.passRate && !isPaired(card) ? [range(figures.passRate, percent)] : [],
        lift && hasManyArms(card) ? [`${points(lift.value)} (${range(lift, points)})`] : [],
        figures.score ? [percent(figures.score.value)] : [],
        ...SHOWN_METRICS.map((metric): Line => {
          const moved = hasManyArms(card) ? "" : shiftText(metric, shifts?.[metric]);
          return [METRIC_TABLE[metric].format(figures[metric]?.value), moved && ` (${moved})`];
        }),
        anyErrors ? [percent(figures.errorRate?.value)] : [],
      ];
    }),
  );
}

/** Null where tasks have a single trial, and pass^1 is only the pass rate again. */
export function passKTable(card: ScorecardData): TableBlock | null {
  const arms = ranked(card.arms).filter(({ figures }) => figures.passK.length > 1);
  const ks = [...new Set(arms.flatMap(({ figures }) => figures.passK.map(({ k }) => k)))];
  if (ks.length === 0) return null;
  return table(
    [{ title: "all of k trials pass" }, ...ks.map((k) => ({ title: `pass^${k}`, numeric: true }))],
    arms.map(({ name, figures }) => [[code(name)], ...ks.map((k) => [chance(figures.passK[k - 1]?.value)])]),
  );
}

export function sliceTable(card: ScorecardData, slices: Slice[]): TableBlock {
  return table(
    [
      { title: "part of the suite" },
      { title: "tasks", numeric: true },
      ...card.arms.map(({ name }) => ({ title: labelOf(card, name), numeric: true })),
    ],
    slices.map((slice) => [
      sliceName(slice),
      [whole(slice.tasks)],
      ...slice.passRates.map((rate) => [percent(rate?.value)]),
    ]),
  );
}

export function sliceName({ by, name }: Slice): Line {
  return by === "tag" ? line`tag ${code(name)}` : [SLICE_NAMES[name] ?? name];
}

export function failureWords({ check, output }: Pick<CommonFailure, "check" | "output">): Line {
  const gist = errorLineOf(output);
  if (check === null) return [gist];
  return gist ? line`${code(check, 60)}: ${gist}` : [code(check, 60)];
}

/** The line of an output that most likely says what went wrong. */
export function errorLineOf(output: string): string {
  const lines = output.split("\n").filter((each) => each.trim() !== "");
  const errorAt = output.length <= 100 ? -1 : lines.findIndex((each) => ERROR_WORDS.test(each));
  // A line that ends in a colon only announces the next ones.
  const isComplete = errorAt >= 0 && !lines[errorAt]?.trimEnd().endsWith(":");
  return oneLine(lines.slice(Math.max(0, errorAt), isComplete ? errorAt + 1 : undefined).join(" "), 140);
}

function whyWords({ holdout, status }: TaskRow, cell: Cell | undefined): Line {
  if (!cell || status === "improved") return [];
  if (holdout && cell.passed < cell.trials) return ["holdout task: details are only in the report"];
  return cell.failure ? failureWords(cell.failure) : [];
}

function statusWords(status: Status | null): Line {
  if (status === "improved") return [strong("✨ improved", "good")];
  if (status === "regressed") return [strong(status, "bad")];
  return status ? [status] : [];
}

function countWords(cell: Cell | undefined, status: Status | null): Line {
  if (!cell?.trials) return [cell?.errors ? plural(cell.errors, "error") : fraction(cell)];
  return [status === "regressed" ? strong(fraction(cell), "bad") : fraction(cell)];
}
