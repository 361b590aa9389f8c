import { METRICS } from "../../src/decide/metrics.ts";
import { type Random, normal } from "../../src/decide/stats/random.ts";
import { mean } from "../../src/decide/stats/sums.ts";
import type { Metric, PolicyInput, TrialResult } from "../../src/index.ts";
import { recordOf } from "../../src/lib/collections.ts";
import { type Setup, trialOf } from "./measure.ts";
import { type PullRequest, passesOf } from "./worlds.ts";

type Adjust = (pull: PullRequest, random: Random) => Setup;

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

/** The first task has five checks, each of which passes at one of these rates. */
export function withScore(baseline: number, candidate: number): Adjust {
  return (pull, random) => {
    const draw = (rate: number): number => passesOf(rate, 5, random) / 5;
    const past = Array.from({ length: 10 }, () => draw(baseline));
    const stored = { passed: past.filter((score) => score === 1).length, trials: past.length, score: mean(past) };
    return {
      tasks: pull.tasks.with(0, { id: "0", stored }),
      runTrial: (request) => {
        if (request.task !== "0") return trialOf(pull, request, random);
        const score = draw(request.arm === "baseline" ? baseline : candidate);
        return { outcome: score === 1 ? "pass" : "fail", score };
      },
    };
  };
}

/** The first `count` tasks share a critical check, which each arm breaches at its rate. */
export function withBreaches(count: number, baseline: number, candidate: number): Adjust {
  return (pull, random) => ({
    tasks: pull.tasks.map((task, place) => {
      if (place >= count) return task;
      const breaches = passesOf(baseline, 10, random);
      const passed = passesOf(pull.rateOf(task.id, "baseline"), 10 - breaches, random);
      return { ...task, critical: true, stored: { passed, trials: 10, breached: breaches > 0 ? ["safe"] : [] } };
    }),
    runTrial: (request) =>
      Number(request.task) < count && random() < (request.arm === "baseline" ? baseline : candidate)
        ? { outcome: "fail", breach: true, breached: ["safe"] }
        : trialOf(pull, request, random),
  });
}

/**
 * One outage, from a random moment in the first two trials per task, that hits every trial started during it. As `fail`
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
