import type { Counts } from "../../decide/model.ts";
import { meanRate, pairedDifference } from "../../stats/intervals.ts";
import { totalOf } from "../../store/baseline.ts";
import { percent } from "../../text/format.ts";
import type { Case, Finding } from "./model.ts";

const RUNS = 100;
/** Doctor may be asked after every merge, so once in twenty would be too often to be wrong. */
const CONFIDENCE = 0.99;

interface Halves {
  baseline: Counts;
  candidate: Counts;
}

/** From the earlier half of the runs to the later, the tasks that people can see gained on those held out. */
export function overfitting(cases: readonly Case[]): Finding[] {
  const recorded = cases.flatMap(({ task, entries }) => (task.holdout ? entries.map(({ run }) => run.id) : []));
  const ids = [...new Set(recorded)].sort().slice(-RUNS);
  const [first = "", middle = ""] = [ids[0], ids[Math.floor(ids.length / 2)]];
  const groupOf = (holdout: boolean): Halves[] =>
    cases
      .filter(({ task }) => task.holdout === holdout)
      .map(({ entries }) => {
        const total = (within: (id: string) => boolean): Counts =>
          totalOf(entries.filter(({ run }) => within(run.id)).map(({ entry }) => entry.planned));
        return { baseline: total((id) => id >= first && id < middle), candidate: total((id) => id >= middle) };
      })
      .filter(({ baseline, candidate }) => baseline.trials > 0 && candidate.trials > 0);
  const [held, seen] = [groupOf(true), groupOf(false)];
  const [heldGain, seenGain] = [pairedDifference(held, CONFIDENCE), pairedDifference(seen, CONFIDENCE)];
  if (!heldGain || !seenGain) return [];

  const margin = Math.hypot(heldGain.high - heldGain.value, seenGain.value - seenGain.low);
  const rate = (group: Halves[], half: keyof Halves): number => meanRate(group.map((task) => task[half]))?.value ?? 0;
  if (seenGain.value - heldGain.value <= margin || rate(seen, "candidate") <= rate(held, "candidate")) return [];
  const course = (group: Halves[]): string =>
    `from ${percent(rate(group, "baseline"))} to ${percent(rate(group, "candidate"))}`;
  const text = `Over the last ${ids.length} runs the holdout tasks went ${course(held)}, and the rest ${course(seen)}.`;
  return [{ kind: "overfitting", text }];
}
