import type { Counts } from "../../decide/model.ts";
import { listTasks, passCount } from "../../decide/reasons/text.ts";
import { rateOf, totalOf } from "../../decide/stats/counts.ts";
import { wilson } from "../../decide/stats/intervals.ts";
import { beliefOf, meanOf } from "../../decide/stats/odds.ts";
import { quantile } from "../../decide/stats/sums.ts";
import { compact, decimal, dollars, percent, plural } from "../../lib/text/format.ts";
import { comparableCost, meanOver } from "../../store/baseline.ts";
import type { Means, StoredTask } from "../../store/format.ts";
import { type TaskHistory, type DoctorFinding, LEAST_TRIALS, RECENT_RUNS } from "./model.ts";

/** Flaky is a rate that is shown to be under `reliable`, and is not under `neverPasses`. */
const RATES = { neverPasses: 0.1, reliable: 0.9 };
/** Times the median task: for one trial, and for one pass. */
const COSTLY = { trial: 2, pass: 5 };
const STALE = { days: 90, changes: 10 };
const DAY_MS = 24 * 3600 * 1000;

const COSTS = [
  { of: comparableCost, words: dollars },
  { of: ({ tokens }: Means) => tokens, words: (tokens: number) => `${compact(tokens)} tokens` },
];

export function taskFindings(cases: readonly TaskHistory[]): DoctorFinding[] {
  const judged = cases.filter(hasEnoughTrials);
  return [...judged.flatMap(rateFinding), ...costly(judged), ...cases.flatMap(stale)];
}

export function hasEnoughTrials(each: TaskHistory): boolean {
  return keptIn(current(each)).trials >= LEAST_TRIALS;
}

/** Since the task last changed: one that was broken and then fixed is not flaky. */
function current({ entries }: TaskHistory): StoredTask[] {
  const recent = entries.slice(-RECENT_RUNS).map(({ entry }) => entry);
  return recent.filter(({ since }) => since === recent.at(-1)?.since);
}

function keptIn(entries: readonly StoredTask[]): Counts {
  return totalOf(entries.map(({ kept }) => kept));
}

function rateFinding(each: TaskHistory): DoctorFinding[] {
  const { task } = each;
  const [own, control] = [keptIn(current(each)), keptIn(each.control.slice(-RECENT_RUNS))];
  const found = (kind: DoctorFinding["kind"], more = ""): DoctorFinding[] => [
    { kind, task: task.id, text: `${listTasks([task])} passed ${passCount(own)}${more}.` },
  ];
  if (rateOf(own) < RATES.neverPasses) return found("never-passes");
  if (wilson(own).high < RATES.reliable) return found("flaky");
  const always = [own, control].every(({ passed, trials }) => passed === trials && trials >= LEAST_TRIALS);
  // A critical check is there to never fail.
  if (!always || task.rubric.some(({ critical }) => critical)) return [];
  return found("too-easy", `, and the control ${passCount(control)}`);
}

/** A task signals a regression by no longer passing, so what it costs is weighed against how often it passes. */
function costly(cases: readonly TaskHistory[]): DoctorFinding[] {
  const unit = COSTS.find(({ of }) => cases.every((each) => meanOver(current(each), of) !== null));
  if (!unit) return [];
  const costs = cases.map((each) => {
    const [trial, counts] = [meanOver(current(each), unit.of) ?? 0, keptIn(current(each))];
    return { task: each.task, counts, trial, pass: trial / meanOf(beliefOf(counts)) };
  });
  const median = (values: number[]): number => quantile(values, 0.5) ?? 0;
  const trial = median(costs.map((cost) => cost.trial));
  const pass = median(costs.map((cost) => cost.pass));
  return costs
    .filter((cost) => trial > 0 && cost.trial >= COSTLY.trial * trial && cost.pass >= COSTLY.pass * pass)
    .sort((one, other) => other.pass - one.pass)
    .map(({ task, counts, trial: own }) => ({
      kind: "costly",
      task: task.id,
      text: `${listTasks([task])} takes ${unit.words(own)} per trial, ${decimal(own / trial)} times the median, and passes ${percent(rateOf(counts))}.`,
    }));
}

function stale({ task, entries }: TaskHistory): DoctorFinding[] {
  const runs = entries.map(({ run }) => run);
  const [first, last] = [runs[0], runs.at(-1)];
  if (!first || !last) return [];
  const days = Math.floor((Date.parse(last.committedAt) - Date.parse(first.committedAt)) / DAY_MS);
  const changes = new Set(runs.map(({ arm }) => arm.fingerprint)).size - 1;
  if (days < STALE.days || changes < STALE.changes) return [];
  const text = `${listTasks([task])} has stayed the same for ${plural(days, "day")}, while the product changed ${plural(changes, "time")}.`;
  return [{ kind: "stale", task: task.id, text }];
}
