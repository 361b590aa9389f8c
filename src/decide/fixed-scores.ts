// The fixed-sample tests of scores. A stored baseline has only each task's mean, so they use nothing else.
import { percent, plural } from "../lib/text/format.ts";
import type { Reason, Stored } from "./model.ts";
import { meanInterval } from "./stats/intervals.ts";
import { mean } from "./stats/sums.ts";

interface ScoredTask {
  id: string;
  baseline: Stored;
  candidate: Stored;
}

/**
 * A bound on the chance of so low a mean score if the arms are alike. The candidate's trials are then drawn at random
 * from those of both, and Hoeffding's bound holds for such draws of any values from 0 to 1.
 */
export function chanceOfLowerScore({ baseline, candidate }: ScoredTask): number {
  const [from, to] = [baseline.score!, candidate.score!];
  if (to >= from) return 1;
  const pooled = (from * baseline.trials + to * candidate.trials) / (baseline.trials + candidate.trials);
  return Math.exp(-Math.max(candidate.trials * divergence(to, pooled), baseline.trials * divergence(from, pooled)));
}

export function scoreReason({ id, baseline, candidate }: ScoredTask): Reason {
  const text = `The score of \`${id}\` fell from ${percent(baseline.score)} to ${percent(candidate.score)}.`;
  return { kind: "task", verdict: "regression", task: id, text, ofScore: true };
}

/** Student's test over tasks. An extra task with no drop keeps a few that happen to agree from counting as certain. */
export function broadScoreReasons(tasks: readonly ScoredTask[], level: number): Reason[] {
  const falls = tasks.map(({ baseline, candidate }) => baseline.score! - candidate.score!);
  if ((meanInterval([...falls, 0], 1 - 2 * level)?.low ?? 0) <= 0) return [];
  const [from, to] = (["baseline", "candidate"] as const).map((arm) => mean(tasks.map((task) => task[arm].score!)));
  const text = `The mean score of ${plural(tasks.length, "task")} fell from ${percent(from)} to ${percent(to)}.`;
  return [{ kind: "suite", verdict: "regression", subject: "score", text }];
}

/** Kullback and Leibler's, between two coins. */
function divergence(p: number, q: number): number {
  const term = (a: number, b: number): number => (a <= 0 ? 0 : a * Math.log(a / b));
  return term(p, q) + term(1 - p, 1 - q);
}
