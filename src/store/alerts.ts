import type { Baseline } from "./baseline.ts";
import type { Break, Decay } from "./format.ts";

const MOST_NAMED = 3;

/** What every comment repeats about the base branch, until it is mended or accepted. */
export function alertsOf({ latest, broken, decay }: Baseline): string[] {
  if (!latest) return [];
  const breaks = [...broken].map(([task, found]) => describeBreak(task, found, latest.branch));
  const others = [...broken.keys()].slice(MOST_NAMED);
  return [
    ...breaks.slice(0, MOST_NAMED),
    ...(others.length > 0 ? [`Also broken on ${latest.branch}: ${others.join(", ")}.`] : []),
    ...(decay ? [describeDecay(decay, latest.branch)] : []),
  ];
}

export function describeBreak(task: string, { commit, at, was, drift }: Break, branch: string): string {
  const day = at.slice(0, 10);
  const when = commit === null || drift ? day : `${commit.slice(0, 7)} (${day})`;
  const cause = drift ? ", with no change in the repository" : "";
  return `${task} has been broken on ${branch} since ${when}${cause}. It passed ${was.passed} of ${was.trials} before, and is unguarded until it is mended.`;
}

export function describeDecay({ best, recent, drift }: Decay, branch: string): string {
  const [was, now] = [best, recent].map(({ passRate }) => `${Math.round(passRate * 100)}%`);
  const cause = drift ? "with no change in the repository" : "though no single change showed it";
  return `Slow decay on ${branch}: the pass rate is ${now} over the last ${recent.runs} runs, down from ${was} over its best ${best.runs}, ${cause}.`;
}
