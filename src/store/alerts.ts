import { listTasks, passCount } from "../decide/reasons/text.ts";
import { UNNAMED } from "../decide/summary.ts";
import { sortedSet } from "../lib/collections.ts";
import { percent, plural, shortCommit } from "../lib/text/format.ts";
import type { Baseline } from "./baseline.ts";
import type { Break, Decay } from "./format.ts";

const MOST_DESCRIBED = 3;

/** What every comment repeats about the base branch, until it is fixed or accepted. */
export function alertsOf({ latest, broken, breaching, decay }: Baseline): string[] {
  if (!latest) return [];
  const breaks = [...broken].map(([id, found]) => ({ id, found }));
  const others = breaks.slice(MOST_DESCRIBED);
  return [
    ...breaks.slice(0, MOST_DESCRIBED).map(({ id, found }) => describeBreak(id, found, latest.branch)),
    ...(others.length > 0 ? [`Also broken on ${latest.branch}: ${listTasks(others)}.`] : []),
    ...(breaching.length > 0 ? [describeBreaches(breaching, latest.branch)] : []),
    ...(decay ? [describeDecay(decay, latest.branch)] : []),
  ];
}

function describeBreaches(tasks: Baseline["breaching"], branch: string): string {
  const checks = sortedSet(tasks.flatMap((task) => task.checks));
  const isNamed = checks.length === 1 && checks[0] !== UNNAMED && tasks.some(({ holdout }) => !holdout);
  const what = isNamed ? `the critical check "${checks[0]}"` : plural(checks.length, "critical check");
  return `Recent trials on ${branch} fail ${what}, in ${listTasks(tasks)}. Until that is fixed, a change is blocked for it only if it fails more often.`;
}

export function describeBreak(id: string, { commit, at, was, drift }: Break, branch: string): string {
  const day = at.slice(0, 10);
  const when = commit === null || drift ? day : `${shortCommit(commit)} (${day})`;
  const cause = drift ? ", with no change in the repository" : "";
  return (
    `${listTasks([{ id }])} has been broken on ${branch} since ${when}${cause}. ` +
    `It passed ${passCount(was)} before, and the gate cannot detect regressions in it until it is fixed.`
  );
}

export function describeDecay({ best, recent, drift }: Decay, branch: string): string {
  const cause = drift ? "with no change in the repository" : "though no single change showed it";
  return (
    `Slow decay on ${branch}: the pass rate is ${percent(recent.passRate)} over the last ${recent.runs} runs, ` +
    `down from ${percent(best.passRate)} over its best ${plural(best.runs, "run")}, ${cause}.`
  );
}
