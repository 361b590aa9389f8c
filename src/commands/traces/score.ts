import type { Trajectory, Usage } from "../../agents/trajectory/model.ts";
import { priced } from "../../agents/trajectory/prices.ts";
import type { Prices } from "../../agents/trajectory/schema.ts";
import { turnsOf } from "../../agents/trajectory/turns.ts";
import { sumIfKnown, sumOfKnown } from "../../decide/stats/sums.ts";
import { type Check, nameOf, needOf } from "../../grading/schema.ts";
import { groupBy } from "../../lib/collections.ts";
import { clip } from "../../lib/text/cut.ts";
import { reportOf } from "../../results/figures.ts";
import { taskInfoOf } from "../../results/header.ts";
import type { ImportedTrial } from "../../results/importers/model.ts";
import type { Trace, TraceSource } from "../../results/importers/trace.ts";
import type { TrialReport } from "../../results/model.ts";
import type { Suite, Task } from "../../suite/model.ts";
import type { Grader } from "../shared/saved-trial-grader.ts";
import { NO_WORKSPACE, type TraceRubrics, obstacleTo } from "./rubric.ts";

const LONGEST_PROMPT = 2000;

export interface Scored extends ImportedTrial {
  source: TraceSource;
  /** What the user said in each turn, where the trace failed. */
  messages: string[];
  /** The checks that were applied, and those that could not be. */
  rubric: Check[];
  unapplied: { check: Check; why: string }[];
  /** It is of a task that the suite has. */
  known: boolean;
}

export interface Scoring {
  suite: Suite;
  grader: Grader;
  rubrics: TraceRubrics;
  chosen: Task | undefined;
  signal: AbortSignal;
}

/** With `criticalOnly`, only the critical checks that need no judge are applied. */
export async function score(
  source: TraceSource,
  { suite, grader, rubrics, chosen, signal }: Scoring,
  criticalOnly = false,
): Promise<Scored> {
  const trace = source.read();
  const trajectory = { ...trace.trajectory, usage: await usageOf(trace, suite.prices) };
  const { agent, model, prompt } = trajectory;
  const figures = reportOf(trajectory, { seconds: trace.seconds, fallback: suite.fallback });
  const evidence = { trajectory, figures, diff: null };
  const task = chosen ?? rubrics.taskOf(trajectory);
  // What the agent did before its provider failed may still be a breach.
  const interrupted = trace.ending === "error";
  const rubric: Check[] = [];
  const unapplied: Scored["unapplied"] = [];
  for (const check of rubrics.rubricOf(task)) {
    if ((criticalOnly || interrupted) && (!check.critical || needOf(check) === "judge")) continue;
    const why = await obstacleTo(check, { ...evidence, signal }, trace);
    if (why === undefined) rubric.push(check);
    else unapplied.push({ check, why });
  }
  let graded: TrialReport = await grader.grade({ rubric, passAt: task?.passAt }, evidence, trace.ending !== "finished");
  const missed = unapplied.find(({ check, why }) => check.critical && why !== NO_WORKSPACE);
  if (interrupted && !graded.breach) graded = { outcome: "error" };
  else if (missed && graded.outcome !== "fail") {
    const cause = `the critical check "${nameOf(missed.check)}" could not be applied: ${missed.why}`;
    graded = { ...graded, outcome: "error", cause };
  }
  const cause = graded.cause ?? (trace.cause && grader.redact(trace.cause));
  return {
    source,
    messages: graded.outcome === "fail" ? turnsOf(trajectory).map((turn) => turn.prompt) : [],
    rubric,
    unapplied,
    known: task !== undefined,
    system: { treatment: "live", agent: agent.name, agentVersion: agent.version, model },
    // A trace is graded on part of the rubric, so it does not get the task's fingerprint.
    task: task
      ? { ...taskInfoOf(task), fingerprint: null }
      : { id: source.name, prompt: clip(prompt, LONGEST_PROMPT), fingerprint: null },
    report: Object.assign({}, graded, figures, { cause, source: source.name }),
  };
}

/** A conversation may call several models, each with its own prices. */
async function usageOf({ trajectory, modelCalls }: Trace, prices?: Prices): Promise<Trajectory["usage"]> {
  if (!modelCalls?.length) return priced(trajectory.usage, trajectory.model, prices);
  const usages: Usage[] = [];
  for (const [model, calls] of groupBy(modelCalls, (call) => call.model)) {
    const all = (key: keyof (typeof calls)[number]["used"]): (number | null)[] =>
      calls.map(({ used }) => used[key] ?? null);
    const used = {
      inputTokens: sumIfKnown(all("inputTokens")),
      cachedTokens: sumOfKnown(all("cachedTokens")),
      cacheWriteTokens: sumOfKnown(all("cacheWriteTokens")) ?? 0,
      outputTokens: sumIfKnown(all("outputTokens")),
      costUsd: sumIfKnown(all("costUsd")),
    };
    usages.push(await priced(used, model, prices));
  }
  const total = (key: keyof Usage): number | null => sumIfKnown(usages.map((usage) => usage[key]));
  return {
    inputTokens: total("inputTokens"),
    cachedTokens: sumOfKnown(usages.map((usage) => usage.cachedTokens)),
    outputTokens: total("outputTokens"),
    costUsd: total("costUsd"),
    uncachedCostUsd: total("uncachedCostUsd"),
  };
}
