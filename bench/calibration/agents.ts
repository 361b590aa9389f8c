import { METRICS } from "../../src/decide/metrics.ts";
import { type Random, normal } from "../../src/decide/stats/random.ts";
import { mean } from "../../src/decide/stats/sums.ts";
import type { GateOptions, Metric, PolicyInput, TrialResult } from "../../src/index.ts";
import { recordOf } from "../../src/lib/collections.ts";
import { trialOf } from "./measure.ts";
import type { PullRequest } from "./worlds.ts";

type Adjust = (pull: PullRequest, random: Random) => Partial<GateOptions>;

const USUAL = { costUsd: 0.1, tokens: 30_000, seconds: 50, steps: 12, friction: 0.7, fallback: 0.05 };

export interface Costs {
  policy: PolicyInput;
  /** How many times the base's cost the candidate's is. */
  rise?: number;
  /** What the stored figures are, as a share of the true ones. Null stores none. */
  storedAs?: number | null;
}

/** An agent that reports every figure. Within a task they vary by 10 to 40% between trials. */
export function withFigures({ policy, rise = 1, storedAs = 1 }: Costs): Adjust {
  return (pull, random) => {
    const shapes = pull.tasks.map(() => ({ size: Math.exp(0.7 * normal(random)), spread: 0.1 + 0.3 * random() }));
    const draw = (task: string): Pick<TrialResult, Metric> => {
      const { size, spread } = shapes[Number(task)] ?? { size: 1, spread: 0 };
      const vary = (usual: number): number => usual * size * Math.exp(spread * normal(random));
      return {
        costUsd: vary(USUAL.costUsd),
        tokens: vary(USUAL.tokens),
        seconds: vary(USUAL.seconds),
        steps: Math.ceil(vary(USUAL.steps)),
        friction: Math.floor(-Math.log(1 - random()) * (USUAL.friction + 0.5)),
        fallback: random() < USUAL.fallback,
      };
    };
    const tasks = pull.tasks.map((task) => {
      if (storedAs === null || !task.stored) return task;
      const past = Array.from({ length: task.stored.trials }, () => draw(task.id));
      const meanOf = (metric: Metric): number => storedAs * (mean(past.map((trial) => Number(trial[metric]))) ?? 0);
      const figures = recordOf(METRICS, meanOf);
      return { ...task, stored: { ...task.stored, ...figures } };
    });
    return {
      tasks,
      policy,
      runTrial: (request) => {
        const figures = draw(request.task);
        const costUsd = (figures.costUsd ?? 0) * (request.arm === "candidate" ? rise : 1);
        return { ...trialOf(pull, request, random), ...figures, costUsd };
      },
    };
  };
}

/**
 * One outage, from a random moment in the first two trials a task, that hits every trial started during it. As `fail`
 * it is one that nobody recognised as the provider's.
 */
export function withOutage(outcome: "error" | "fail", length: number): Adjust {
  return (pull, random) => {
    const from = Math.floor(random() * 2 * pull.tasks.length);
    let started = 0;
    return {
      concurrency: 8,
      runTrial: (request) =>
        started++ >= from && started <= from + length ? { outcome } : trialOf(pull, request, random),
    };
  };
}
