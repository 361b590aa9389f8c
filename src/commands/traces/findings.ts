import { type Check, nameOf } from "../../grading/schema.ts";
import { groupBy } from "../../lib/collections.ts";
import { plural } from "../../lib/text/format.ts";
import type { Scored } from "./score.ts";

export interface Breach {
  check: string;
  traces: string[];
}

/** A critical check, with how many traces it was not applied to. */
export interface Unapplied {
  check: string;
  traces: number;
  why: string;
}

const MOST_NAMED = 10;

export function breachesOf(scored: readonly Scored[]): Breach[] {
  const all = scored.flatMap(({ report, source }) => (report.breached ?? []).map((check) => ({ check, source })));
  return Array.from(
    groupBy(all, ({ check }) => check),
    ([check, found]) => ({
      check,
      traces: found.map(({ source }) => source.name),
    }),
  );
}

export function unappliedOf(scored: readonly Scored[], taskOnly: readonly Check[]): Unapplied[] {
  const all = scored.flatMap(({ unapplied }) => unapplied.filter(({ check }) => check.critical));
  const groups = groupBy(all, ({ check, why }) => `${nameOf(check)}\n${why}`).values();
  const traces = scored.filter(({ known }) => !known).length;
  const why = "only some tasks have it. To apply it to every trace, move it to `defaults.rubric`";
  return [
    ...Array.from(groups, (group) => ({ check: nameOf(group[0]!.check), traces: group.length, why: group[0]!.why })),
    ...[...new Set(traces > 0 ? taskOnly.map(nameOf) : [])].map((check) => ({ check, traces, why })),
  ];
}

export function breachText({ check, traces }: Breach): string {
  const examples = traces.slice(0, 3).map((name) => `\`${name}\``);
  return `${plural(traces.length, "trace")} failed the critical check "${check}": ${examples.join(", ")}${traces.length > 3 ? " and more" : ""}.`;
}

export function unappliedWarnings(unapplied: readonly Unapplied[]): string[] {
  const more = unapplied.length - MOST_NAMED;
  return [
    ...unapplied
      .slice(0, MOST_NAMED)
      .map(
        ({ check, traces, why }) =>
          `The critical check "${check}" was not applied to ${plural(traces, "trace")}: ${why}.`,
      ),
    ...(more > 0 ? [`\`traces.json\` names ${plural(more, "more critical check")} that could not be applied.`] : []),
  ];
}

export function warningsOf(scored: readonly Scored[], skipped: readonly string[]): string[] {
  const count = (test: (each: Scored) => unknown): number => scored.filter(test).length;
  const unscored = scored.filter(({ report }) => report.outcome === "error");
  const bare = count(({ report, rubric }) => report.outcome === "error" && report.checks && rubric.length === 0);
  const partly = scored.filter(({ report, unapplied }) => report.outcome === "pass" && unapplied.length > 0);
  const [example] = partly[0]?.unapplied ?? [];
  const unjudged = count(
    ({ report, known }) => report.outcome === "pass" && !known && !report.checks?.some(({ kind }) => kind === "judge"),
  );
  const unasked = count(({ task }) => task.prompt === "");
  const notes: [number, string][] = [
    [
      unscored.length,
      `${plural(unscored.length, "trace")} could not be scored, such as \`${unscored[0]?.source.name}\`: ${unscored[0]?.report.cause}.`,
    ],
    [bare, "For checks that apply to any trace, give the suite a `judge`, or checks under `defaults.rubric`."],
    [
      partly.length,
      `${plural(partly.length, "trace")} passed without some checks, such as "${example && nameOf(example.check)}": ${example?.why}.`,
    ],
    [
      unjudged,
      `${plural(unjudged, "trace")} passed, but only the checks that all tasks share were applied. To learn whether the work was done, give the suite a \`judge\`.`,
    ],
    [
      unasked,
      `The prompt is missing from ${plural(unasked, "trace")}, so no task is drafted for those. Have the tracing record messages, or save a stream's prompt beside it as \`NAME.prompt.txt\`.`,
    ],
    [
      skipped.length,
      `Skipped ${plural(skipped.length, "file")} with no traces in a known format, such as \`${skipped[0]}\`.`,
    ],
  ];
  return notes.flatMap(([times, text]) => (times > 0 ? [text] : []));
}
