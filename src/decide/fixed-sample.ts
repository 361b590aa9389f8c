import { percent } from "../lib/text/format.ts";
import { P95_NAME } from "./confirm/slow-trials.ts";
import { breachReason } from "./critical-checks.ts";
import { type ScoredTask, broadScoreReasons, isScored, scoreReason, testScores } from "./fixed-scores.ts";
import { covers, floorName, floorTasks, meets } from "./floors.ts";
import { describeIncrease, excessOf, isPast, meanPair } from "./metric-increase.ts";
import { METRICS, METRIC_TABLE } from "./metrics.ts";
import type { Metric, Reason, Decision, GateTask, Status, TaskDecision } from "./model.ts";
import type { Floor, Policy } from "./policy.ts";
import { uncheckedLimit } from "./reasons/limits.ts";
import { capitalised, exactPercent, listTasks, passCount } from "./reasons/text.ts";
import { MIN_TESTABLE_PASS_RATE } from "./reasons/unfinished.ts";
import { type TwoArms, bare, rateOf } from "./stats/counts.ts";
import { fisher, minP, stratified } from "./stats/exact.ts";
import { meanInterval, meanRate, rateIn } from "./stats/intervals.ts";
import { shiftOf } from "./summary.ts";
import { verdictOf } from "./verdict.ts";

/** Each arm's counts, with its mean figures and breaches where those are known. */
export interface FixedTask extends ScoredTask, Pick<GateTask, "tags" | "difficulty"> {
  /** Trials that have no outcome. */
  errors?: { baseline: number; candidate: number };
}

/** The share of alpha that goes to floors and efficiency limits, where there are any. */
const LIMITS_SHARE = 0.2;
/** With fewer tasks, a test over their scores has no power. */
const FEWEST_SCORED = 5;
/** A drop of this much looks worse, whatever the test says. */
const SUSPECT_FALL = 0.3;

/** The verdict on trials that already exist, where no more can be asked for. */
export function decideFixed(tasks: readonly FixedTask[], policy: Policy): Decision {
  const limits = limitCount(policy);
  const both = tasks.filter(({ baseline, candidate }) => baseline.trials > 0 && candidate.trials > 0);
  const scored = both.filter(isScored);
  const level = (policy.alpha * (limits > 0 ? 1 - LIMITS_SHARE : 1)) / (scored.length > 0 ? 3 : 2);
  const byScore = testScores(scored, level / 2);
  const [worse, better] = [minP(both), minP(both.map(swapped))];
  const decided = tasks.map((task) => decideTask(task, { worse, better, level, byScore }));
  const regressed = tasks.filter((_, index) => decided[index]?.status === "regressed");
  const blamed = new Set(regressed);
  const others = both.filter((task) => !blamed.has(task));
  const undecided = tasks.filter((_, index) => decided[index]?.status === "undecided");

  const broad = suiteReasons(others, regressed, level);
  const reasons: Reason[] = [
    ...tasks.flatMap(({ id, baseline, candidate }) =>
      (candidate.breached ?? []).map((check) => breachReason(id, check, baseline.breached)),
    ),
    ...regressed.map((task) =>
      worse(fisher(task)) <= level ? taskReason(task, worse(fisher(task))) : scoreReason(task),
    ),
    ...(broad.length > 0
      ? broad
      : broadScoreReasons(
          scored.filter((task) => !blamed.has(task)),
          level / 2,
        )),
    ...fixedLimitReasons(both, policy, (policy.alpha * LIMITS_SHARE) / limits),
    ...undecidedReasons(undecided),
    // Scores can show a drop where few trials pass.
    ...(scored.length >= FEWEST_SCORED || byScore.guarded.size > 0 ? [] : powerReasons(both, level)),
    {
      kind: "fixed-sample",
      verdict: "pass",
      text: "The baseline and the candidate did not run side by side, so this test cannot tell a regression from drift in the model or its provider.",
    },
  ];
  return { verdict: verdictOf(reasons), reasons, tasks: decided, rounds: 1 };
}

/** For a task whose baseline was its stored trials, and so did not run. */
export function againstStored(task: TaskDecision): TaskDecision {
  return { ...task, stored: task.baseline.trials > 0 ? task.baseline : null, baseline: bare() };
}

interface Tests {
  worse: (p: number) => number;
  better: (p: number) => number;
  level: number;
  byScore: Record<"lower" | "guarded", Set<FixedTask>>;
}

function decideTask(task: FixedTask, tests: Tests): TaskDecision {
  const guarded = task.baseline.trials > 0 && (tests.byScore.guarded.has(task) || couldBlockAlone(task, tests));
  const status = statusOf(task, tests) ?? (guarded ? "ok" : "unguarded");
  return {
    id: task.id,
    status,
    guarded: guarded || status === "regressed",
    stored: null,
    baseline: bare(task.baseline),
    candidate: bare(task.candidate),
  };
}

function statusOf(task: FixedTask, { worse, better, level, byScore }: Tests): Status | undefined {
  const { baseline, candidate, errors } = task;
  if (baseline.trials === 0) return errors?.baseline || candidate.trials === 0 ? "undecided" : "new";
  const p = fisher(task);
  if (worse(p) <= level || byScore.lower.has(task)) return "regressed";
  if (candidate.trials <= (errors?.candidate ?? 0)) return "undecided";
  if (better(fisher(swapped(task))) <= level) return "improved";
  const fall = rateOf(baseline) - rateOf(candidate);
  return fall >= SUSPECT_FALL || p <= level ? "suspect" : undefined;
}

/** Whether failing every trial would have blocked, with the other tasks as they are. */
function couldBlockAlone(task: TwoArms, { worse, level }: Tests): boolean {
  const p = fisher(broken(task));
  if (p > level) return false;
  const noneOfTheOthers = (1 - worse(p)) / (1 - minP([task])(p));
  return 1 - noneOfTheOthers * (1 - p) <= level;
}

function taskReason({ id, baseline, candidate }: FixedTask, p: number): Reason {
  const text = `\`${id}\` fell from ${passCount(baseline)} to ${passCount(candidate)} (adjusted ${pValue(p)}).`;
  return { kind: "task", verdict: "regression", task: id, text };
}

/** A drop that the named tasks explain is not reported again as a broad one. */
function suiteReasons(others: readonly TwoArms[], regressed: readonly TwoArms[], level: number): Reason[] {
  const p = stratified(others);
  if (p > level) return [];
  const [from, to] = [percent(rateIn(others, "baseline")), percent(rateIn(others, "candidate"))];
  const text = `The pass rate${regressed.length > 0 ? " of the other tasks" : ""} fell from ${from} to ${to} (${pValue(p)}).`;
  return [{ kind: "suite", verdict: "regression", text }];
}

function undecidedReasons(tasks: readonly FixedTask[]): Reason[] {
  const lost = tasks.filter(({ errors }) => errors?.baseline || errors?.candidate);
  const missing = tasks.filter(({ errors }) => !errors?.baseline && !errors?.candidate);
  return [
    ...(lost.length > 0 ? because("errors", `Errors left too few trials to decide ${listTasks(lost)}.`) : []),
    ...(missing.length > 0 ? because("missing", `The candidate has no trials of ${listTasks(missing)}.`) : []),
  ];
}

function powerReasons(both: readonly TwoArms[], level: number): Reason[] {
  if (both.length === 0)
    return because("base", "No task has comparable trials in both the baseline and the candidate.");
  // A repair of a base on which everything fails could never have blocked, but it is proof all the same.
  if (stratified(both.map(swapped)) <= level) return [];
  if (Math.max(rateIn(both, "baseline"), rateIn(both, "candidate")) < MIN_TESTABLE_PASS_RATE) {
    return because("base", "Hardly anything passes in the baseline or the candidate, so nothing was tested.");
  }
  if (stratified(both.map(broken)) <= level) return [];
  return because("power", "Too few trials: even failing them all would prove nothing.");
}

const because = (kind: string, text: string): Reason[] => [{ kind, verdict: "inconclusive", text }];
const swapped = ({ baseline, candidate }: TwoArms): TwoArms => ({ baseline: candidate, candidate: baseline });
const broken = ({ baseline, candidate }: TwoArms): TwoArms => ({ baseline, candidate: { ...candidate, passed: 0 } });
const pValue = (p: number): string => (p < 0.001 ? "p < 0.001" : `p = ${p.toFixed(3)}`);

function limitCount({ floors, maxIncrease }: Policy): number {
  return floors.length + METRICS.filter((metric) => maxIncrease[metric] !== undefined).length;
}

/** Floors and efficiency limits on trials that already exist. Each may block falsely with chance `level`. */
function fixedLimitReasons(tasks: readonly FixedTask[], policy: Policy, level: number): Reason[] {
  if (tasks.length === 0) return [];
  const confidence = 1 - 2 * level;
  return [
    ...policy.floors.flatMap((floor) => floorReasons(tasks, floor, confidence)),
    ...METRICS.flatMap((metric) => {
      const limit = policy.maxIncrease[metric];
      return limit === undefined ? [] : riseReasons(tasks, metric, limit, confidence);
    }),
    ...(policy.maxIncrease.p95Seconds === undefined
      ? []
      : because("base", `The limit on ${P95_NAME} needs fresh pairs of trials, so it could not be checked.`)),
  ];
}

function floorReasons(tasks: readonly FixedTask[], floor: Floor, confidence: number): Reason[] {
  const covered = tasks.filter((task) => covers(floor, task));
  const baseline = meanRate(covered.map((task) => task.baseline));
  const candidate = meanRate(
    covered.map((task) => task.candidate),
    confidence,
  );
  if (!baseline || !candidate || candidate.high >= floor.passRate) return [];
  const met = meets(floor, baseline.value);
  const text = `The pass rate of ${floorTasks(floor)} is ${percent(candidate.value)}, under its floor of ${exactPercent(floor.passRate)}${met ? "" : ", and so is the base's"}.`;
  return [{ kind: "floor", verdict: met ? "regression" : "pass", subject: floorName(floor), text }];
}

/** Student's test over tasks, on each one's own excess and on its part of the total's, with half the level each. */
function riseReasons(tasks: readonly FixedTask[], metric: Metric, limit: number, confidence: number): Reason[] {
  const pairs = tasks.flatMap(({ baseline, candidate }) => shiftOf(metric, baseline, candidate) ?? []);
  if (pairs.length === 0) {
    const reports = (arm: keyof TwoArms): boolean => tasks.some((task) => task[arm][metric] != null);
    if (!reports("candidate")) return [uncheckedLimit(metric, reports("baseline"))];
    return because(
      "base",
      `The limit on ${METRIC_TABLE[metric].name} could not be checked: the baseline has no such figure.`,
    );
  }
  const excesses = [
    pairs.map((pair) => excessOf(metric, limit, pair, (pair.from + pair.to) / 2)),
    pairs.map(({ from, to }) => to - from * (1 + limit)),
  ];
  // An extra task that is just at the limit keeps a few tasks that happen to agree from counting as certain.
  const isShown = excesses.some((each) => (meanInterval([...each, 0], (1 + confidence) / 2)?.low ?? 0) > 0);
  if (!isShown || !isPast(limit, meanPair(pairs))) return [];
  const text = `${capitalised(METRIC_TABLE[metric].name)} ${describeIncrease(metric, pairs)}, past its limit of ${exactPercent(limit)}.`;
  return [{ kind: "efficiency", subject: metric, verdict: "regression", text }];
}
