import { listTasks, passCount } from "../decide/reasons/text.ts";
import { percent, plural, shortCommit } from "../lib/text/format.ts";
import type { Baseline } from "./baseline.ts";
import type { Break, Decay } from "./format.ts";

const MOST_DESCRIBED = 3;

/** What every comment repeats about the base branch, until it is mended or accepted. */
export function alertsOf({ latest, broken, decay }: Baseline): string[] {
  if (!latest) return [];
  const breaks = [...broken].map(([id, found]) => ({ id, found }));
  const others = breaks.slice(MOST_DESCRIBED);
  return [
    ...breaks.slice(0, MOST_DESCRIBED).map(({ id, found }) => describeBreak(id, found, latest.branch)),
    ...(others.length > 0 ? [`Also broken on ${latest.branch}: ${listTasks(others)}.`] : []),
    ...(decay ? [describeDecay(decay, latest.branch)] : []),
  ];
}

export function describeBreak(id: string, { commit, at, was, drift }: Break, branch: string): string {
  const day = at.slice(0, 10);
  const when = commit === null || drift ? day : `${shortCommit(commit)} (${day})`;
  const cause = drift ? ", with no change in the repository" : "";
  return (
    `${listTasks([{ id }])} has been broken on ${branch} since ${when}${cause}. ` +
    `It passed ${passCount(was)} before, and the gate cannot guard it until it is mended.`
  );
}

export function describeDecay({ best, recent, drift }: Decay, branch: string): string {
  const cause = drift ? "with no change in the repository" : "though no single change showed it";
  return (
    `Slow decay on ${branch}: the pass rate is ${percent(recent.passRate)} over the last ${recent.runs} runs, ` +
    `down from ${percent(best.passRate)} over its best ${plural(best.runs, "run")}, ${cause}.`
  );
}
