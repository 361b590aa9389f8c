import type { Friction } from "../../../agents/trajectory/model.ts";
import { sum, sumOfKnown } from "../../../decide/stats/sums.ts";
import { known, groupBy } from "../../../lib/collections.ts";
import type { TaskInfo, TrialRecord } from "../../../results/model.ts";
import type { FrictionGroup } from "../model.ts";

const MOST_FOR_AN_ARM = 25;

interface Occurrence {
  friction: Friction;
  trial: TrialRecord;
}

/** Groups friction by arm, tool and message. `trials` have an outcome, and are of tasks whose details may be shown. */
export function frictionsOf(arms: string[], trials: TrialRecord[], tasks: TaskInfo[]): FrictionGroup[] {
  const byArm = groupBy(
    trials.filter(({ frictions }) => frictions !== undefined),
    ({ arm }) => arm,
  );
  const baseline = byArm.get("baseline") ?? [];
  const inBaseline = new Set(occurrencesOf(baseline).map(keyOf));
  const seenOnBase = new Set([
    ...baseline.map(({ task }) => task),
    ...tasks.filter(({ stored }) => stored?.friction === 0).map(({ id }) => id),
  ]);

  return arms.flatMap((arm) => {
    const own = byArm.get(arm) ?? [];
    const byTask = groupBy(own, ({ task }) => task);
    const groups = [...groupBy(occurrencesOf(own), keyOf)].map(([key, occurrences]) => {
      const group = groupOf(arm, occurrences, byTask);
      if (!group || arm !== "candidate" || inBaseline.has(key)) return group;
      const comparable = new Set(occurrences.map(({ trial }) => trial).filter(({ task }) => seenOnBase.has(task)));
      return { ...group, isNew: comparable.size >= 2 && group.trials * 2 >= group.outOf };
    });
    return known(groups)
      .toSorted((a, b) => (b.tokens ?? 0) - (a.tokens ?? 0) || b.calls - a.calls)
      .filter(({ isNew }, rank) => isNew || rank < MOST_FOR_AN_ARM);
  });
}

function groupOf(arm: string, occurrences: Occurrence[], byTask: Map<string, TrialRecord[]>): FrictionGroup | null {
  const example = occurrences.find(({ trial }) => trial.outcome === "fail") ?? occurrences[0];
  if (!example) return null;
  const { event, ...friction } = example.friction;
  const { task, index, attempt } = example.trial;
  const trials = [...new Set(occurrences.map(({ trial }) => trial))];
  const tasks = [...new Set(trials.map((trial) => trial.task))];
  const shares = occurrences.map(({ trial: { tokens, steps } }) => (tokens != null && steps ? tokens / steps : null));
  return {
    ...friction,
    arm,
    calls: occurrences.length,
    trials: trials.length,
    outOf: sum(tasks.map((id) => byTask.get(id)?.length ?? 0)),
    failedTrials: trials.filter(({ outcome }) => outcome === "fail").length,
    tasks,
    tokens: sumOfKnown(shares),
    isNew: false,
    example: { task, index, attempt, event },
  };
}

function occurrencesOf(trials: TrialRecord[]): Occurrence[] {
  return trials.flatMap((trial) => (trial.frictions ?? []).map((friction) => ({ friction, trial })));
}

function keyOf({ friction: { kind, tool, message } }: Occurrence): string {
  return `${kind}\n${tool}\n${message}`;
}
