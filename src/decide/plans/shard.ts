import { RULE } from "../constants.ts";
import { decisionOf } from "../decision.ts";
import { gateStateOf } from "../gate-state.ts";
import type { Decision, GateTask } from "../model.ts";
import type { Planner } from "../planner.ts";
import type { Policy } from "../policy.ts";
import { TaskScreen } from "../screen/task.ts";
import { mean } from "../stats/sums.ts";

/** `index` starts at 1. */
export interface Shard {
  index: number;
  count: number;
}

/** A shard's tasks. Each task, longest first, goes to the shard with least so far. */
export function shareOf(tasks: readonly GateTask[], { index, count }: Shard): GateTask[] {
  const usual = mean(tasks.flatMap(({ stored }) => stored?.seconds ?? [])) || 1;
  const loadOf = ({ stored, critical }: GateTask): number =>
    (stored?.seconds || usual) * ((critical ? RULE.criticalTrials : 1) + (stored?.trials ? 0 : RULE.warmUp));
  const loads = Array.from({ length: Math.min(count, tasks.length) }, () => 0);
  const own = new Set<GateTask>();
  for (const task of tasks.toSorted((a, b) => loadOf(b) - loadOf(a))) {
    const least = loads.indexOf(Math.min(...loads));
    loads[least] = (loads[least] ?? 0) + loadOf(task);
    if (least === index - 1) own.add(task);
  }
  return tasks.filter((task) => own.has(task));
}

/** Only what each task's own odds call for. The whole gate would run those very trials, so merging changes nothing. */
export function screenPlanner(tasks: readonly GateTask[], policy: Policy): Planner<Omit<Decision, "rounds">> {
  return {
    next: (trials) => ({
      needed: tasks.flatMap((task) => new TaskScreen(task, trials, policy.drop).neededTrials()),
      end: () => decisionOf(gateStateOf(tasks, policy, trials), policy, trials),
    }),
  };
}

/** A shard has seen only part of the suite, so it decides nothing. */
export function shardDecision({ tasks, rounds }: Decision, { index, count }: Shard): Decision {
  const text = `This is shard ${index} of ${count}. The verdict comes when the shards' logs are merged.`;
  return {
    verdict: "inconclusive",
    reasons: [{ kind: "shard", verdict: "inconclusive", text }],
    tasks: tasks.map((task) => ({ ...task, status: "undecided" })),
    rounds,
  };
}
