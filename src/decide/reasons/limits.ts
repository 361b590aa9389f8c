import type { Examination } from "../examine.ts";
import { excessOf, meanPlus, riseInWords, screenedFigures } from "../excess.ts";
import { floorName, floorTasks } from "../floors.ts";
import { METRICS, type Metric, type Reason } from "../model.ts";
import type { Policy } from "../policy.ts";
import { baseRate } from "../screen/group.ts";
import type { TaskScreen } from "../screen/task.ts";
import { METRIC_NAMES, capitalised, exactPercent, percent } from "../words.ts";

/** A rise with no limit is worth a remark where so many tasks put it past this one, by so many standard errors. */
const CLEAR_RISE = { limit: 0.1, tasks: 3, errors: 3 };
/** Below this, a trial's time is mostly the machine's doing. */
const LEAST_SECONDS = 2;

/** What people should know of floors and figures that did not block. */
export function limitReasons({ tasks, floors, accounts }: Examination, { maxIncrease }: Policy): Reason[] {
  const blocking = new Set(accounts.floor.filter(({ proven }) => proven).map(({ wager }) => wager.floor));
  return [
    ...floors.flatMap(({ floor, members }): Reason[] => {
      const rate = baseRate(members);
      if (rate === null || rate >= floor.passRate - 1e-9 || blocking.has(floor)) return [];
      const under = `${percent(rate)}, already under the floor of ${exactPercent(floor.passRate)}`;
      const text = `On the base, the pass rate of ${floorTasks(floor)} is ${under}.`;
      return [{ kind: "floor", verdict: "pass", subject: floorName(floor), text }];
    }),
    ...METRICS.flatMap((metric) =>
      maxIncrease[metric] === undefined ? clearRise(metric, tasks) : unknown(metric, tasks),
    ),
  ];
}

function clearRise(metric: Metric, tasks: readonly TaskScreen[]): Reason[] {
  const figures = tasks
    .flatMap((task) => screenedFigures(metric, task) ?? [])
    .filter(({ from, to }) => metric !== "seconds" || Math.max(from, to) >= LEAST_SECONDS);
  const excesses = figures.map((pair) => excessOf(metric, CLEAR_RISE.limit, pair, pair.from));
  if (figures.length < CLEAR_RISE.tasks || meanPlus(-CLEAR_RISE.errors, excesses) <= 0) return [];
  const rise = `${capitalised(METRIC_NAMES[metric])} ${riseInWords(metric, figures)}`;
  const text = `${rise}, against the base's earlier trials. It has no limit under \`maxIncrease\`, so it does not block.`;
  return [{ kind: "efficiency", verdict: "pass", subject: metric, text }];
}

/** A change must not get past a limit by no longer reporting the figure. */
function unknown(metric: Metric, tasks: readonly TaskScreen[]): Reason[] {
  const ran = tasks.flatMap(({ seen }) => seen.slice(0, 1));
  if (!ran.some(({ outcome }) => outcome === "pass") || ran.some((trial) => trial[metric] != null)) return [];
  const lost = tasks.some(({ base }) => base?.[metric] != null);
  const why = lost ? "the base reports it and this change does not" : "the agent does not report it";
  const text = `The limit on ${METRIC_NAMES[metric]} could not be checked: ${why}.`;
  return [{ kind: "efficiency", verdict: lost ? "inconclusive" : "pass", subject: metric, text }];
}
