import { priced } from "../../agents/trajectory/prices.ts";
import type { Check } from "../../grading/schema.ts";
import { plural } from "../../lib/text/format.ts";
import { reportOf } from "../../results/figures.ts";
import { taskInfoOf } from "../../results/header.ts";
import type { ImportedTrial } from "../../results/importers/model.ts";
import type { Trace, TraceFile } from "../../results/importers/traces.ts";
import type { TrialReport } from "../../results/model.ts";
import type { Suite, Task } from "../../suite/model.ts";
import type { Grader } from "../shared/saved-trial-grader.ts";
import { type TraceRubrics, applicable } from "./rubric.ts";

export interface Scored extends ImportedTrial {
  source: TraceFile;
  prompt: string;
  rubric: Check[];
  /** It is of a task that the suite has. */
  known: boolean;
}

interface Scoring {
  suite: Suite;
  grader: Grader;
  rubrics: TraceRubrics;
  chosen: Task | undefined;
  signal: AbortSignal;
}

export async function score(
  source: TraceFile,
  trace: Trace,
  { suite, grader, rubrics, chosen, signal }: Scoring,
): Promise<Scored> {
  const { agent, model, prompt, usage } = trace.trajectory;
  const trajectory = { ...trace.trajectory, usage: await priced(usage, model, suite.prices) };
  const figures = reportOf(trajectory, { seconds: trace.seconds, fallback: suite.fallback });
  const evidence = { trajectory, figures, diff: null };
  const task = chosen ?? rubrics.taskOf(prompt);
  const rubric = await applicable(rubrics.rubricOf(task), { ...evidence, signal });
  const graded: TrialReport =
    trace.ending === "error" ? { outcome: "error" } : await grader.grade(rubric, evidence, trace.ending === "fail");
  return {
    source,
    prompt,
    rubric,
    known: task !== undefined,
    system: { treatment: "live", agent: agent.name, agentVersion: agent.version, model },
    // A trace is graded on part of the rubric, so it has no claim to the task's fingerprint.
    task: { ...(task ? taskInfoOf(task) : { id: source.file, prompt }), fingerprint: null },
    report: { ...graded, ...figures, cause: graded.cause ?? (trace.cause && grader.redact(trace.cause)) },
  };
}

export function warningsOf(scored: readonly Scored[], passedOver: number): string[] {
  const count = (test: (each: Scored) => unknown): number => scored.filter(test).length;
  const unscored = scored.filter(({ report }) => report.outcome === "error");
  const bare = count(
    ({ report }) => report.outcome === "error" && report.checks?.every(({ status }) => status === "skipped"),
  );
  const partly = count(
    ({ report }) => report.outcome === "pass" && report.checks?.some(({ status }) => status === "skipped"),
  );
  const unjudged = count(
    ({ report, known }) => report.outcome === "pass" && !known && !report.checks?.some(({ kind }) => kind === "judge"),
  );
  const unasked = count(({ prompt }) => prompt === "");
  const notes: [number, string][] = [
    [
      unscored.length,
      `${plural(unscored.length, "trace")} could not be scored, such as \`${unscored[0]?.source.file}\`: ${unscored[0]?.report.cause}.`,
    ],
    [bare, "For checks that apply to any trace, give the suite a `judge`, or a check that all its tasks share."],
    [partly, `${plural(partly, "trace")} passed without the checks that need a workspace.`],
    [
      unjudged,
      `${plural(unjudged, "trace")} passed on nothing but the checks that all tasks share. To learn whether the work was done, give the suite a \`judge\`.`,
    ],
    [
      unasked,
      `The prompt is missing from ${plural(unasked, "trace")}, so no task is drafted from there. Save it beside the trace, as \`NAME.prompt.txt\`.`,
    ],
    [passedOver, `Passed over ${plural(passedOver, "file")} of other kinds.`],
  ];
  return notes.flatMap(([times, text]) => (times > 0 ? [text] : []));
}
