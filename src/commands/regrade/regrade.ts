import { lostOf, outcomesOf } from "../../decide/attempts.ts";
import { fingerprintOfCheck } from "../../grading/fingerprint.ts";
import type { CheckResult } from "../../grading/result.ts";
import { refuseBadRubrics, type Check, needOf } from "../../grading/schema.ts";
import { InputError } from "../../lib/input/errors.ts";
import { fingerprintOf } from "../../lib/input/hash.ts";
import { commandLine } from "../../lib/text/command-line.ts";
import { reportOf } from "../../results/figures.ts";
import { blankHeader } from "../../results/header.ts";
import type { Header, Run, TrialRecord } from "../../results/model.ts";
import type { Suite, Task } from "../../suite/model.ts";
import { detailIn, outBeside, saveDerived, readInput } from "../shared/derived-run.ts";
import type { CommandContext, TrialOptions } from "../shared/options.ts";
import { withSuite } from "../shared/run-context.ts";
import { type Grader, openGrader } from "../shared/saved-trial-grader.ts";
import { type Regraded, notRedone, regradeNotes, regradedInfo, tasksToRegrade, tasksWithNewHidden } from "./trial.ts";

export interface RegradeOptions extends Pick<TrialOptions, "suite" | "out" | "cache" | "concurrency"> {
  /** The folder of the run to grade again. */
  run: string;
}

/** Applies the suite's rubrics, as they are now, to a run's saved trials. `inFull` is false where a pass lacks a check. */
export function regradeCommand(
  options: RegradeOptions,
  context: CommandContext,
): Promise<{ run: Run; inFull: boolean }> {
  return withSuite(options, context, async ({ suite }) => {
    const saved = await readInput(options.run, {}, context);
    const refuse = (problem: string): InputError => new InputError(problem, { file: options.run });
    if (saved.dir === undefined)
      throw refuse("these trials have no transcripts. Give the folder that a run of benchgate wrote.");
    await refuseBadRubrics(suite.tasks);
    const { tasks, warnings } = tasksToRegrade(saved.header, suite);
    const own = saved.trials.filter((trial) => trial.arm !== "preview" && tasks.has(trial.task));
    if (own.length === 0) throw refuse(`no trial here belongs to a task in ${suite.path}. ${warnings.join(" ")}`);

    const newHidden = tasksWithNewHidden(saved.header, tasks);
    const grader = openGrader(suite, context, options.concurrency);
    const trials = await grader.each([...outcomesOf(own), ...lostOf(own)], async (before): Promise<Regraded> => {
      const task = tasks.get(before.task)!;
      return { before, task, after: await regradeTrial(before, task, { saved, suite, grader, newHidden }) };
    });
    const left = notRedone(trials);
    const header: Header = {
      ...blankHeader("run", suite.name),
      key: fingerprintOf([saved.header.key, [...tasks.values()].map((task) => task.fingerprint)]),
      suite: { name: suite.name, version: suite.version, path: suite.path },
      arms: Object.fromEntries(
        Object.entries(saved.header.arms).filter(([name]) => own.some(({ arm }) => arm === name)),
      ),
      tasks: [...tasks.values()].map((task) => regradedInfo(task, saved.header, suite, !left.unproven.has(task.id))),
      policy: suite.policy,
      conditions: { ...saved.header.conditions, judge: suite.judge?.model ?? null },
      alerts: regradeNotes(trials, left),
      warnings,
      reproduce: commandLine(["regrade", options.suite, options.run]),
    };
    const after = trials.map((trial) => trial.after);
    const run = { header, trials: after, ending: { decision: null, seconds: null, undone: lostOf(after).length } };
    const out = outBeside(options.out, [options.run], "regrade", context.cwd);
    return { run: saveDerived(run, out, (trial) => detailIn(saved, trial)), inFull: left.unproven.size === 0 };
  });
}

async function regradeTrial(
  before: TrialRecord,
  task: Task,
  { saved, suite, grader, newHidden }: { saved: Run; suite: Suite; grader: Grader; newHidden: Set<string> },
): Promise<TrialRecord> {
  // An error that came before the checks was the provider's or the machine's, and no rubric fixes it.
  if (before.outcome === "error" && !before.checks?.length) return before;
  const { checks, score: _score, breach: _, breached: __, judgeCostUsd: ___, cause, ...facts } = before;
  const { trajectory, diff = null } = detailIn(saved, before) ?? {};
  if (!trajectory) return { ...facts, outcome: "error", cause: "its transcript is missing or damaged" };

  const sameJudge = saved.header.conditions.judge === (suite.judge?.model ?? null);
  const isCurrent = (check: Check): boolean =>
    needOf(check) === "judge" ? sameJudge : needOf(check) === "changes" || !newHidden.has(task.id);
  const earlier = (check: Check): CheckResult | undefined =>
    isCurrent(check) ? checks?.find(({ fingerprint }) => fingerprint === fingerprintOfCheck(check)) : undefined;
  const figures = { ...facts, fallback: reportOf(trajectory, { fallback: suite.fallback }).fallback };
  const crashed = before.outcome === "fail" && cause !== undefined;
  const graded = await grader.grade(task, { trajectory, diff, figures, earlier }, crashed);
  return { ...figures, ...graded, cause: graded.cause ?? (crashed ? cause : undefined) };
}
