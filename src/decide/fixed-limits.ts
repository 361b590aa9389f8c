import { mean, meanInterval, meanRate } from "../stats/intervals.ts";
import type { FixedTask } from "./fixed-sample.ts";
import { METRICS, type Metric, type Reason } from "./model.ts";
import type { Floor, Policy } from "./policy.ts";

const RATIOS: readonly Metric[] = ["costUsd", "tokens", "seconds"];

export function limitCount({ floors, maxIncrease }: Policy): number {
  return floors.length + METRICS.filter((metric) => maxIncrease[metric] !== undefined).length;
}

/** Floors and efficiency limits on trials that already exist. Each may block falsely with chance `level`. */
export function limitReasons(tasks: readonly FixedTask[], policy: Policy, level: number): Reason[] {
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

export function breachReasons(tasks: readonly FixedTask[]): Reason[] {
  return tasks.flatMap(({ id, baseline, candidate }) =>
    (candidate.breached ?? []).map((check): Reason => {
      const shared = baseline.breached?.includes(check) ?? false;
      const text = `${id} breached the critical check "${check}"${shared ? ", as the base does" : ""}.`;
      return { kind: "critical", verdict: shared ? "pass" : "regression", task: id, subject: check, text };
    }),
  );
}

function floorReasons(tasks: readonly FixedTask[], floor: Floor, confidence: number): Reason[] {
  const covered = tasks.filter(
    ({ tags, difficulty }) =>
      (floor.tag === undefined || tags?.includes(floor.tag)) && (floor.difficulty ?? difficulty) === difficulty,
  );
  const baseline = meanRate(covered.map((task) => task.baseline));
  const candidate = meanRate(
    covered.map((task) => task.candidate),
    confidence,
  );
  if (!baseline || !candidate || baseline.value < floor.passRate || candidate.high >= floor.passRate) return [];
  const subject = [floor.tag, floor.difficulty].filter(Boolean).join(" ") || "suite";
  const text = `The ${subject} pass rate is ${Math.round(candidate.value * 100)}%, under its floor of ${Math.round(floor.passRate * 100)}%.`;
  return [{ kind: "floor", verdict: "regression", subject, text }];
}

/** Student's test over tasks, each of which gives how far its mean is past the limit. */
function riseReasons(tasks: readonly FixedTask[], metric: Metric, limit: number, confidence: number): Reason[] {
  const pairs = tasks.flatMap(({ baseline: { [metric]: from }, candidate: { [metric]: to } }) =>
    from == null || to == null ? [] : [{ from, to }],
  );
  const reason = { kind: "efficiency", subject: metric };
  if (pairs.length === 0) {
    return [{ ...reason, verdict: "inconclusive", text: `${metric} has a limit, but an arm does not report it.` }];
  }
  const byRatio = RATIOS.includes(metric) && pairs.every(({ from, to }) => from > 0 && to > 0);
  const excess = pairs.map(({ from, to }) => (byRatio ? Math.log(to / from / (1 + limit)) : to - from * (1 + limit)));
  // A made-up task that is just at the limit keeps a few tasks that happen to agree from counting as certain.
  if ((meanInterval([...excess, 0], confidence)?.low ?? 0) <= 0) return [];
  const [from, to] = [mean(pairs.map((pair) => pair.from)), mean(pairs.map((pair) => pair.to))];
  const text = `${metric} rose from ${from?.toPrecision(3)} to ${to?.toPrecision(3)}, past its limit of +${Math.round(limit * 100)}%.`;
  return [{ ...reason, verdict: "regression", text }];
}
