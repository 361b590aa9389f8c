import { percent } from "../lib/text/format.ts";
import type { FixedTask } from "./fixed-sample.ts";
import { covers, floorName, floorTasks, meets } from "./floors.ts";
import { excessOf, describeIncrease } from "./metric-increase.ts";
import { METRICS, type Metric, type Reason } from "./model.ts";
import type { Floor, Policy } from "./policy.ts";
import { METRIC_NAMES, capitalised, exactPercent } from "./reasons/text.ts";
import { meanInterval, meanRate } from "./stats/intervals.ts";
import { shiftOf } from "./summary.ts";

export function limitCount({ floors, maxIncrease }: Policy): number {
  return floors.length + METRICS.filter((metric) => maxIncrease[metric] !== undefined).length;
}

/** Floors and efficiency limits on trials that already exist. Each may block falsely with chance `level`. */
export function fixedLimitReasons(tasks: readonly FixedTask[], policy: Policy, level: number): Reason[] {
  if (tasks.length === 0) return [];
  const confidence = 1 - 2 * level;
  return [
    ...policy.floors.flatMap((floor) => floorReasons(tasks, floor, confidence)),
    ...METRICS.flatMap((metric) => {
      const limit = policy.maxIncrease[metric];
      return limit === undefined ? [] : riseReasons(tasks, metric, limit, confidence);
    }),
  ];
}

function floorReasons(tasks: readonly FixedTask[], floor: Floor, confidence: number): Reason[] {
  const covered = tasks.filter((task) => covers(floor, task));
  const baseline = meanRate(covered.map((task) => task.baseline));
  const candidate = meanRate(
    covered.map((task) => task.candidate),
    confidence,
  );
  if (!baseline || !candidate || candidate.high >= floor.passRate) return [];
  const met = meets(floor, baseline.value);
  const text = `The pass rate of ${floorTasks(floor)} is ${percent(candidate.value)}, under its floor of ${exactPercent(floor.passRate)}${met ? "" : ", and so is the base's"}.`;
  return [{ kind: "floor", verdict: met ? "regression" : "pass", subject: floorName(floor), text }];
}

/** Student's test over tasks, each of which gives how far its mean is past the limit. */
function riseReasons(tasks: readonly FixedTask[], metric: Metric, limit: number, confidence: number): Reason[] {
  const pairs = tasks.flatMap(({ baseline, candidate }) => shiftOf(metric, baseline, candidate) ?? []);
  const reason = { kind: "efficiency", subject: metric };
  if (pairs.length === 0) {
    const text = `The limit on ${METRIC_NAMES[metric]} could not be checked, as an arm does not report it.`;
    return [{ ...reason, verdict: "pass", text }];
  }
  const excess = pairs.map((pair) => excessOf(metric, limit, pair, (pair.from + pair.to) / 2));
  // A made-up task that is just at the limit keeps a few tasks that happen to agree from counting as certain.
  if ((meanInterval([...excess, 0], confidence)?.low ?? 0) <= 0) return [];
  const text = `${capitalised(METRIC_NAMES[metric])} ${describeIncrease(metric, pairs)}, past its limit of ${exactPercent(limit)}.`;
  return [{ ...reason, verdict: "regression", text }];
}
