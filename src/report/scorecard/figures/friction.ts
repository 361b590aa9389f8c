import type { Friction } from "../../../agents/trajectory/model.ts";
import { sum, sumOfKnown } from "../../../decide/stats/sums.ts";
import { known, groupBy } from "../../../lib/collections.ts";
import type { TaskInfo, TrialRecord } from "../../../results/model.ts";
import type { FrictionGroup } from "../model.ts";

const MOST_FOR_AN_ARM = 25;

interface Meeting {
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
  const metByBaseline = new Set(meetingsOf(baseline).map(keyOf));
  const seenOnBase = new Set([
    ...baseline.map(({ task }) => task),
    ...tasks.filter(({ stored }) => stored?.friction === 0).map(({ id }) => id),
  ]);

  return arms.flatMap((arm) => {
    const own = byArm.get(arm) ?? [];
    const byTask = groupBy(own, ({ task }) => task);
    const groups = [...groupBy(meetingsOf(own), keyOf)].map(([key, meetings]) => {
      const group = groupOf(arm, meetings, byTask);
      if (!group || arm !== "candidate" || metByBaseline.has(key)) return group;
      const telling = new Set(meetings.map(({ trial }) => trial).filter(({ task }) => seenOnBase.has(task)));
      return { ...group, isNew: telling.size >= 2 && group.trials * 2 >= group.outOf };
    });
    return known(groups)
      .toSorted((a, b) => (b.tokens ?? 0) - (a.tokens ?? 0) || b.calls - a.calls)
      .filter(({ isNew }, rank) => isNew || rank < MOST_FOR_AN_ARM);
  });
}

function groupOf(arm: string, meetings: Meeting[], byTask: Map<string, TrialRecord[]>): FrictionGroup | null {
  const example = meetings.find(({ trial }) => trial.outcome === "fail") ?? meetings[0];
  if (!example) return null;
  const { event, ...friction } = example.friction;
  const { task, index, attempt } = example.trial;
  const trials = [...new Set(meetings.map(({ trial }) => trial))];
  const tasks = [...new Set(trials.map((trial) => trial.task))];
  const shares = meetings.map(({ trial: { tokens, steps } }) => (tokens != null && steps ? tokens / steps : null));
  return {
    ...friction,
    arm,
    calls: meetings.length,
    trials: trials.length,
    outOf: sum(tasks.map((id) => byTask.get(id)?.length ?? 0)),
    failedTrials: trials.filter(({ outcome }) => outcome === "fail").length,
    tasks,
    tokens: sumOfKnown(shares),
    isNew: false,
    example: { task, index, attempt, event },
  };
}

function meetingsOf(trials: TrialRecord[]): Meeting[] {
  return trials.flatMap((trial) => (trial.frictions ?? []).map((friction) => ({ friction, trial })));
}

function keyOf({ friction: { kind, tool, message } }: Meeting): string {
  return `${kind}\n${tool}\n${message}`;
}
