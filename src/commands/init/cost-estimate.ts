import { ratesOf } from "../../agents/trajectory/prices.ts";
import { FIRST_TRIALS } from "../../decide/plans/record.ts";
import type { Policy } from "../../decide/policy.ts";
import { forecaster } from "../../decide/simulate/forecast.ts";
import { CHANGES } from "../../decide/simulate/simulator.ts";
import { mean, sum } from "../../decide/stats/sums.ts";
import { groupBy } from "../../lib/collections.ts";
import { skillOfTags } from "../../lib/text/skill-tag.ts";
import { treatmentOf } from "../../suite/arm.ts";
import type { Suite, Task } from "../../suite/model.ts";

/**
 * Tokens of a short trial and of a long one, and of what the judge reads of each. They are about the medians of the
 * published trials of kunchenguid/axi and basetenlabs/baseten-skills.
 */
const SIZES = [
  { input: 70_000, output: 600, judged: 3000 },
  { input: 300_000, output: 5000, judged: 15_000 },
];
const CACHED_SHARE = 0.8;
const JUDGE_REPLY = 100;
/** Of the simulated runs that `plan` makes. */
const EFFORT = 0.25;

export interface Spend {
  trials: number;
  /** Low and high. Null where a model has no known price. */
  costUsd: number[] | null;
}

export interface CostEstimate {
  firstRecord: Spend;
  /** A harmless change that every task sees. */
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
  const gate = (tasks: number): Spend => spend(trialsOfHarmlessChange(Math.round(tasks), suite.policy));
  return {
    firstRecord: spend(suite.tasks.length * FIRST_TRIALS * (suite.control === undefined ? 1 : 2)),
    everyTask: gate(suite.tasks.length),
    oneSkill: bySkill.size > 1 ? gate(mean([...bySkill.values()].map((tasks) => tasks.length))!) : undefined,
  };
}

/** What the gate's own rule takes on average, for so many tasks that passed every trial of their first record. */
function trialsOfHarmlessChange(count: number, policy: Policy): number {
  const stored = { passed: FIRST_TRIALS, trials: FIRST_TRIALS };
  const tasks = Array.from({ length: count }, (_, index) => ({ id: String(index), stored }));
  const forecastFor = forecaster({ tasks, policy: { ...policy, floors: [] }, concurrency: 1 }, EFFORT);
  return Math.round(forecastFor(CHANGES.harmless).expected.trials);
}
