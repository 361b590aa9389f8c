import { outcomesOf } from "../../../decide/attempts.ts";
import { meanInterval } from "../../../decide/stats/intervals.ts";
import { mean } from "../../../decide/stats/sums.ts";
import { known, largestGroup } from "../../../lib/collections.ts";
import { oneLine } from "../../../lib/text/escape.ts";
import type { LoadLevel, TrialRecord } from "../../../results/model.ts";
import type { LoadFigures } from "../model.ts";
import { valuesOf } from "./cell.ts";

/** Every level runs the same tasks, so the cost's interval is over trials, where an arm's is over tasks. */
export function loadFiguresOf(level: LoadLevel, attempts: TrialRecord[], holdouts: Set<string>): LoadFigures {
  const costs = valuesOf(outcomesOf(attempts), "costUsd");
  const [value, interval] = [mean(costs), meanInterval(costs)];
  const errors = attempts.filter(({ outcome, task }) => outcome === "error" && !holdouts.has(task));
  const causes = known(errors.map(({ cause }) => cause?.replace(/^in turn \d+, /, "")));
  // The start of a cause has the status, and the rest may have a request's id.
  const [commonest] = largestGroup(causes, (cause) => cause.split(":", 1)[0]);
  return {
    ...level,
    costUsd:
      value === null
        ? null
        : { value, low: interval && Math.max(0, interval.low), high: interval && interval.high, n: costs.length },
    commonestError: commonest === undefined ? null : oneLine(commonest, 200),
  };
}
