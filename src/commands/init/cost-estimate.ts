import { ratesOf } from "../../agents/trajectory/prices.ts";
import { FIRST_TRIALS } from "../../decide/plans/record.ts";
import { mean, sum } from "../../decide/stats/sums.ts";
import { groupBy } from "../../lib/collections.ts";
import { skillOfTags } from "../../lib/text/skill-tag.ts";
import { treatmentOf } from "../../suite/arm.ts";
import type { Suite, Task } from "../../suite/model.ts";

/** Tokens of a short trial and of a long one, and of what the judge reads of each. See docs/start.md. */
const SIZES = [
  { input: 70_000, output: 600, judged: 3000 },
  { input: 300_000, output: 5000, judged: 15_000 },
];
const CACHED_SHARE = 0.8;
const JUDGE_REPLY = 100;

export interface Spend {
  trials: number;
  /** Low and high. Null where a model has no known price. */
  costUsd: number[] | null;
}

export interface CostEstimate {
  firstRecord: Spend;
  /** One trial of each task, which is what a harmless change that every task sees needs. */
  everyTask: Spend;
  /** The same for the tasks of one skill, where several skills have tasks. */
  oneSkill?: Spend;
}

/** A guess from list prices, for a suite that has not run yet. */
export async function estimateCost(suite: Suite): Promise<CostEstimate> {
  const { agent } = treatmentOf(suite);
  const [rates, judge] = await Promise.all([
    ratesOf("model" in agent ? agent.model : null),
    ratesOf(suite.judge?.model ?? null),
  ]);
  const costOf = ({ rubric }: Task, { input, output, judged }: (typeof SIZES)[number]): number => {
    const questions = rubric.filter((check) => "judge" in check).length;
    const trial =
      input * (CACHED_SHARE * rates!.cachedInput + (1 - CACHED_SHARE) * rates!.cacheWrite) + output * rates!.output;
    return (trial + (judge && questions > 0 ? judged * judge.input + questions * JUDGE_REPLY * judge.output : 0)) / 1e6;
  };
  const isPriced = rates !== undefined && (judge !== undefined || !suite.judge);
  const spend = (trials: number): Spend => ({
    trials,
    costUsd: isPriced
      ? SIZES.map((size) => (trials * sum(suite.tasks.map((task) => costOf(task, size)))) / suite.tasks.length)
      : null,
  });
  const bySkill = groupBy(suite.tasks, ({ tags }) => skillOfTags(tags));
  bySkill.delete(undefined);
  return {
    firstRecord: spend(suite.tasks.length * FIRST_TRIALS * (suite.control === undefined ? 1 : 2)),
    everyTask: spend(suite.tasks.length),
    oneSkill:
      bySkill.size > 1 ? spend(Math.round(mean([...bySkill.values()].map((tasks) => tasks.length))!)) : undefined,
  };
}
