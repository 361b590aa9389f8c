import type { Counts } from "../../decide/model.ts";
import { type TwoArms, totalOf } from "../../decide/stats/counts.ts";
import { pairedDifference, rateIn } from "../../decide/stats/intervals.ts";
import { sortedSet } from "../../lib/collections.ts";
import { percent } from "../../lib/text/format.ts";
import type { TaskHistory, DoctorFinding } from "./model.ts";

const RUNS = 100;
/** Doctor may be asked after every merge, so a 5% rate of false alarms would be too high. */
const CONFIDENCE = 0.99;

/** From the earlier half of the runs to the later, the tasks that people can see improved more than the holdout tasks. */
export function overfitting(cases: readonly TaskHistory[]): DoctorFinding[] {
  const recorded = cases.flatMap(({ task, entries }) => (task.holdout ? entries.map(({ run }) => run.id) : []));
  const ids = sortedSet(recorded).slice(-RUNS);
  const [first = "", middle = ""] = [ids[0], ids[Math.floor(ids.length / 2)]];
  const groupOf = (holdout: boolean): TwoArms[] =>
    cases
      .filter(({ task }) => task.holdout === holdout)
      .map(({ entries }) => {
        const total = (within: (id: string) => boolean): Counts =>
          totalOf(entries.filter(({ run }) => within(run.id)).map(({ entry }) => entry.planned));
        return { baseline: total((id) => id >= first && id < middle), candidate: total((id) => id >= middle) };
      })
      .filter(({ baseline, candidate }) => baseline.trials > 0 && candidate.trials > 0);
  const [holdout, seen] = [groupOf(true), groupOf(false)];
  const [holdoutGain, seenGain] = [pairedDifference(holdout, CONFIDENCE), pairedDifference(seen, CONFIDENCE)];
  if (!holdoutGain || !seenGain) return [];

  const margin = Math.hypot(holdoutGain.high - holdoutGain.value, seenGain.value - seenGain.low);
  if (seenGain.value - holdoutGain.value <= margin || rateIn(seen, "candidate") <= rateIn(holdout, "candidate"))
    return [];
  const trend = (group: TwoArms[]): string =>
    `from ${percent(rateIn(group, "baseline"))} to ${percent(rateIn(group, "candidate"))}`;
  const text = `Over the last ${ids.length} runs the holdout tasks went ${trend(holdout)}, and the rest ${trend(seen)}.`;
  return [{ kind: "overfitting", text }];
}
