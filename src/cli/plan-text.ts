import type { ChangeForecast, Spending } from "../decide/simulate/forecast.ts";
import type { Plan } from "../decide/simulate/plan.ts";
import { dollars, duration, percent, plural, whole } from "../lib/text/format.ts";
import {
  type Block,
  type Line,
  line,
  names,
  paragraph,
  sentence,
  strong,
  table,
} from "../report/scorecard/document.ts";

const MOST_NAMED = 12;

const CHANGE_NAMES: Record<keyof Plan["changes"], string> = {
  harmless: "is harmless",
  typical: "partly breaks one guarded task",
  broken: "breaks one guarded task",
  halved: "halves one guarded task's pass rate",
  broad: "lowers every pass rate by a quarter",
};

export function planBlocks(plan: Plan): Block[] {
  const { guarded, unguarded, unrecorded } = plan.tasks;
  const all = guarded.length + unguarded.length + unrecorded.length;
  const headline =
    unrecorded.length === all
      ? "no stored baseline, so this is a guess"
      : `${guarded.length} of ${plural(all, "task")} guarded`;
  const changes = Object.entries(plan.changes) as [keyof Plan["changes"], ChangeForecast][];
  const rows = changes.map(([change, outlook]) => [
    [CHANGE_NAMES[change]],
    [chanceOf(outlook.blocked)],
    ...spent(outlook),
  ]);
  const columns = ["a change that", "blocked", "trials (worst)", "cost (worst)", "time (worst)"];
  return [
    { kind: "heading", line: [`${plan.suite}: ${headline}`], tone: guarded.length === all ? "good" : "warn" },
    table(
      columns.map((title, index) => ({ title, numeric: index > 0 })),
      rows,
    ),
    ...(unguarded.length > 0 ? [paragraph(line`${strong("Unguarded:")} ${names(unguarded, MOST_NAMED)}`)] : []),
    ...plan.warnings.map((warning) => paragraph(sentence(warning))),
    ...(plan.advice.length > 0 ? [paragraph([strong("What would help most")])] : []),
    { kind: "list", items: plan.advice.map(({ text }) => sentence(text)) },
    {
      kind: "small",
      line: [
        "A guarded task passes often enough on the base for a break to be detected. A partial break loses 50%, 70% or 95% of its pass rate. " +
          `Each row is the mean of ${plan.runs} simulated pull requests, with ${plural(plan.concurrency, "trial")} at a time. ` +
          '"Worst" is the 99th percentile. Builds, judges and retries are not included.',
      ],
    },
  ];
}

/** A simulation cannot show 0% or 100%. */
function chanceOf(share: number): string {
  return percent(Math.min(0.999, Math.max(0.001, share)));
}

function spent({ expected, worst }: ChangeForecast): Line[] {
  const cell = (figure: keyof Spending, format: (value: number | null) => string): Line => [
    expected[figure] === null ? format(null) : `${format(expected[figure])} (${format(worst[figure])})`,
  ];
  return [cell("trials", whole), cell("costUsd", dollars), cell("seconds", duration)];
}
