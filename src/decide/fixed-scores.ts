// The fixed-sample tests of scores. A stored baseline has only each task's mean, which proves less.
import { percent, plural } from "../lib/text/format.ts";
import { isGuarded } from "./guarded.ts";
import type { Reason, Stored } from "./model.ts";
import { guardsScore } from "./scores.ts";
import { rateOf } from "./stats/counts.ts";
import { meanInterval } from "./stats/intervals.ts";
import { permutationTest } from "./stats/permutation.ts";
import { mean } from "./stats/sums.ts";

export interface ScoredTask {
  id: string;
  baseline: Stored;
  candidate: Stored;
  /** Each trial's score, where both arms' trials are at hand. */
  scores?: { baseline: number[]; candidate: number[] } | undefined;
}

/** Its scores say more than its passes. One with full marks on the base can lose some while it still passes. */
export function isScored({ baseline, candidate }: ScoredTask): boolean {
  if (baseline.score == null || candidate.score == null) return false;
  return guardsScore(baseline) || (isGuarded(baseline) && candidate.score < rateOf(candidate) - 1e-4);
}

/** The tasks whose score is shown to have fallen, and those that a score of 0 would have shown, all within `level`. */
export function testScores<Task extends ScoredTask>(
  tasks: readonly Task[],
  level: number,
): Record<"lower" | "guarded", Set<Task>> {
  const tested = tasks.filter(mayVary).length;
  const atZero = ({ candidate, scores, ...task }: Task): ScoredTask => ({
    ...task,
    candidate: { ...candidate, score: 0 },
    scores: scores && { ...scores, candidate: scores.candidate.map(() => 0) },
  });
  return {
    lower: new Set(tasks.filter((task) => mayVary(task) && chanceOfLowerScore(task) * tested <= level)),
    guarded: new Set(
      tasks.filter((task) => chanceOfLowerScore(atZero(task)) * (tested + Number(!mayVary(task))) <= level),
    ),
  };
}

/** A task whose trials all have one score cannot block by chance, so it needs no part of the level. */
function mayVary({ scores }: ScoredTask): boolean {
  return !scores || new Set([...scores.baseline, ...scores.candidate]).size > 1;
}

/**
 * A bound on the chance of so low a mean score if the arms are alike. The candidate's trials are then drawn at random
 * from those of both. Hoeffding's bound holds for such draws of any values from 0 to 1, so it needs only the means.
 */
function chanceOfLowerScore({ baseline, candidate, scores }: ScoredTask): number {
  const [from, to] = [baseline.score!, candidate.score!];
  if (to >= from) return 1;
  if (scores) return permutationTest(scores.baseline, scores.candidate);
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
