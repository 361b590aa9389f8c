import { known } from "../../../lib/collections.ts";
import { UNKNOWN, decimal, dollars, duration, percent, plural, range, whole } from "../../../lib/text/format.ts";
import { armNamed } from "../arms.ts";
import { type Block, type Line, code, line, paragraph, table } from "../document.ts";
import type { ArmFigures, Figure, LoadFigures, ScorecardData } from "../model.ts";

const BAR_WIDTH = 40;
/** A smaller rise in the median time is not worth a headline. */
const SLOWER = 1.25;

type Level = ArmFigures & LoadFigures;

/** Names the first concurrency that is clearly worse than the lowest. */
export function loadHeadline(card: ScorecardData): Line {
  const [first, ...higher] = levelsOf(card).filter(({ errorRate }) => errorRate);
  if (!first?.passRate) return ["no trial at the lowest load ended in a pass or a fail"];
  for (const level of higher) {
    const { concurrency, medianSeconds: median, passRate, errorRate } = level;
    const from = (what: string, before: Figure, after: Figure, format: typeof percent): string =>
      `${what} from ${format(before.value)} to ${format(after.value)}`;
    const usual = first.medianSeconds;
    const changes = known([
      isAbove(first.passRate, passRate) ? from("the pass rate falls", first.passRate, passRate!, percent) : null,
      isAbove(errorRate, first.errorRate) ? from("errors rise", first.errorRate!, errorRate!, percent) : null,
      isAbove(median, usual) && median!.value > SLOWER * usual!.value
        ? from("the median time rises", usual!, median!, duration)
        : null,
    ]);
    if (changes.length > 0) return [`with ${concurrency} agents at once, ${changes.join(" and ")}`];
  }
  // Too few trials to prove a rise must not read as no errors.
  const failing = higher.find(({ errorRate }) => errorRate!.value > first.errorRate!.value);
  if (failing)
    return [
      `with ${failing.concurrency} agents at once, ${percent(failing.errorRate!.value)} of trials end in an error`,
    ];
  const last = higher.at(-1);
  return last
    ? [`no clear change from ${first.concurrency} to ${last.concurrency} agents at once`]
    : [`${percent(first.passRate.value)} pass with ${plural(first.concurrency, "agent")} at once`];
}

/** Tables with 95% intervals, and a chart of the times. */
export function loadBlocks(card: ScorecardData): Block[] {
  const levels = levelsOf(card);
  if (levels.length === 0) return [];
  const cell = (figure: Figure | null, format: typeof percent): Line => [
    figure ? `${format(figure.value)}${figure.low === null ? "" : ` (${range(figure, format)})`}` : UNKNOWN,
  ];
  const tableOf = (titles: string[], cellsOf: (level: Level) => Line[]): Block =>
    table(
      ["agents at once", ...titles].map((title) => ({ title, numeric: true })),
      levels.map((level) => [[whole(level.concurrency)], ...cellsOf(level)]),
    );
  const short = levels.filter(({ concurrency, reached }) => reached < 0.9 * concurrency);
  return [
    tableOf(["trials", "pass rate", "errors", "cost per trial"], ({ passRate, errorRate, costUsd }) => [
      [whole(errorRate?.n ?? 0)],
      cell(passRate, percent),
      cell(errorRate, percent),
      cell(costUsd, dollars),
    ]),
    tableOf(["median time", "95th percentile"], (level) => [
      cell(level.medianSeconds, duration),
      cell(level.p95Seconds, duration),
    ]),
    { kind: "output", text: chartOf(levels) },
    ...levels.flatMap(({ concurrency, commonestError }) =>
      commonestError === null
        ? []
        : [paragraph(line`Most common error with ${whole(concurrency)} at once: ${code(commonestError, Infinity)}`)],
    ),
    ...short.map(({ concurrency, reached }) =>
      paragraph([`⚠️ A load of ${concurrency} was not reached: ${decimal(reached)} agents ran at once on average.`]),
    ),
  ];
}

function chartOf(levels: Level[]): string {
  const longest = Math.max(0.001, ...levels.map(({ p95Seconds }) => p95Seconds?.value ?? 0));
  const width = (figure: Figure | null): number => Math.ceil((BAR_WIDTH * (figure?.value ?? 0)) / longest);
  const rows = levels.map(({ concurrency, medianSeconds, p95Seconds }) => {
    const bar = "█".repeat(width(medianSeconds)).padEnd(width(p95Seconds), "░");
    return `${String(concurrency).padStart(4)} ${bar} ${duration(medianSeconds?.value)}`;
  });
  return ["Time by load: █ median, ░ 95th percentile", ...rows].join("\n");
}

function levelsOf(card: ScorecardData): Level[] {
  return (card.load ?? []).map((level) => ({ ...armNamed(card, level.arm)!.figures, ...level }));
}

/** Their intervals do not overlap. */
function isAbove(higher: Figure | null, lower: Figure | null): boolean {
  return (higher?.low ?? -Infinity) > (lower?.high ?? Infinity);
}
