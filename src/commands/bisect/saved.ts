import { textOf } from "../../report/scorecard/document.ts";
// What a bisection leaves in its folder, and how `report` reads it back.
import type { Ending, Run } from "../../results/model.ts";
import type { Bisection } from "./result.ts";
import { headlineOf } from "./text.ts";

const ENDS = { baseline: "the base", candidate: "the whole change" };

/** `places` has the file and line of each hunk. */
export function summaryOf(found: Bisection, places: string[]): NonNullable<Ending["bisection"]> {
  const describe = (hunks: readonly number[]): string => {
    if (hunks.length === 1) return `only ${places[hunks[0]!]}`;
    if (hunks.length === places.length - 1) return `all but ${places.find((_, hunk) => !hunks.includes(hunk))}`;
    return `${hunks.length} of ${places.length} hunks`;
  };
  const words = headlineOf(found).map((span) =>
    typeof span === "object" && "code" in span ? `\`${span.code}\`` : textOf(span),
  );
  return {
    headline: words.join(""),
    versions: Object.fromEntries(found.versions.map(({ arm, hunks }) => [arm, describe(hunks)])),
  };
}

/** A bisection's header is written before its versions are known. This gives each one that ran an arm, named for people. */
export function withVersions(run: Run): Run {
  const { header, trials, ending } = run;
  if (!ending.bisection && !trials.some(({ phase }) => phase === "bisect")) return run;
  const bisection = ending.bisection ?? {
    headline: `the trials of a bisection of \`${header.tasks[0]?.id}\`, without its result`,
    versions: {},
  };
  const labels: Record<string, string> = { ...bisection.versions, ...ENDS };
  const names = new Map<string, string>();
  const uses = new Map<string, number>();
  for (const arm of new Set([...Object.keys(ENDS), ...trials.map((trial) => trial.arm)])) {
    const label = labels[arm] ?? "part of the change";
    const use = (uses.get(label) ?? 0) + 1;
    uses.set(label, use);
    names.set(arm, use === 1 ? label : `${label} (${use})`);
  }
  const partial = { ...header.arms["candidate"]!, commit: null, workingTree: false, fingerprint: null };
  const arms = Object.fromEntries(Array.from(names, ([arm, name]) => [name, header.arms[arm] ?? partial]));
  return {
    ...run,
    header: { ...header, arms },
    trials: trials.map((trial) => ({ ...trial, arm: names.get(trial.arm)! })),
    ending: { ...ending, bisection },
  };
}
