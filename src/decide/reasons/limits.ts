import { percent } from "../../lib/text/format.ts";
import { floorName, floorTasks, meets } from "../floors.ts";
import type { GateState } from "../gate-state.ts";
import { METRICS, METRIC_TABLE } from "../metrics.ts";
import type { Metric, Reason } from "../model.ts";
import type { Policy } from "../policy.ts";
import { baseRate, isUnderOnThisBase } from "../screen/group.ts";
import type { TaskScreen } from "../screen/task.ts";
import { exactPercent } from "./text.ts";

/** What people should know of floors and figures that did not block. */
export function limitReasons({ tasks, floors, confirmations }: GateState, { maxIncrease }: Policy): Reason[] {
  const blocking = new Set(confirmations.floor.filter(({ proven }) => proven).map(({ test }) => test.floor));
  return [
    ...floors.flatMap(({ floor, members }): Reason[] => {
      const rate = baseRate(members);
      if (rate === null || meets(floor, rate) || blocking.has(floor) || !isUnderOnThisBase(floor, members)) return [];
      const under = `${percent(rate)}, already under the floor of ${exactPercent(floor.passRate)}`;
      const text = `On the base, the pass rate of ${floorTasks(floor)} is ${under}.`;
      return [{ kind: "floor", verdict: "pass", subject: floorName(floor), text }];
    }),
    ...METRICS.flatMap((metric) => (maxIncrease[metric] === undefined ? [] : unknown(metric, tasks))),
    ...(maxIncrease.p95Seconds === undefined || maxIncrease.seconds !== undefined ? [] : unknown("seconds", tasks)),
  ];
}

/** A change must not get past a limit by no longer reporting the figure. */
function unknown(metric: Metric, tasks: readonly TaskScreen[]): Reason[] {
  const ran = tasks.flatMap(({ seen }) => seen.slice(0, 1));
  if (!ran.some(({ outcome }) => outcome === "pass") || ran.some((trial) => trial[metric] != null)) return [];
  const lost = tasks.some(({ base }) => base?.[metric] != null);
  return [uncheckedLimit(metric, lost)];
}

/** Where the base does not report the figure either, it can be accepted, so that a change can remove the limit. */
export function uncheckedLimit(metric: Metric, baseReports: boolean): Reason {
  const why = baseReports
    ? "the base reports it and this change does not"
    : "the agent does not report it. Report it, or remove the limit";
  const text = `The limit on ${METRIC_TABLE[metric].name} could not be checked: ${why}.`;
  return { kind: baseReports ? "efficiency" : "base", verdict: "inconclusive", subject: metric, text };
}
