import { join, relative, resolve } from "node:path";
import { setImmediate } from "node:timers/promises";
import { SUGGESTED_JUDGE } from "../../agents/defaults.ts";
import { refuseBadRubrics } from "../../grading/schema.ts";
import { InputError } from "../../lib/input/errors.ts";
import { suggest } from "../../lib/input/names.ts";
import { publish } from "../../report/publish.ts";
import { FILES, writeJson } from "../../results/files.ts";
import { assemble } from "../../results/importers/assemble.ts";
import type { TraceSource } from "../../results/importers/trace.ts";
import { findTraces } from "../../results/importers/traces.ts";
import type { TrialRecord } from "../../results/model.ts";
import type { Detail } from "../../results/transcript.ts";
import { readStored } from "../../store/read.ts";
import type { Suite, Task } from "../../suite/model.ts";
import { type Redact, redactTrajectory } from "../../trial/redact.ts";
import { saveDerived } from "../shared/derived-run.ts";
import { Interrupted } from "../shared/exit.ts";
import { collectGarbageSooner } from "../shared/memory.ts";
import type { CommandContext, TrialOptions } from "../shared/options.ts";
import { withSuite } from "../shared/run-context.ts";
import { openGrader } from "../shared/saved-trial-grader.ts";
import { draftTasks, saveDrafts } from "./drafts.ts";
import { breachText, breachesOf, unappliedOf, unappliedWarnings, warningsOf } from "./findings.ts";
import { type TracesResult, liveFigures, storedFigures, storedWords } from "./result.ts";
import { traceRubrics } from "./rubric.ts";
import { DEFAULT_SAMPLE, drawTraces, sampleNote } from "./sample.ts";
import { type Scored, type Scoring, score } from "./score.ts";
import { recordTrend } from "./trend.ts";

export interface TracesOptions extends Omit<TrialOptions, "resume"> {
  /** Files, and folders to search. */
  paths: string[];
  /** The suite's task that all the traces are of. */
  task?: string;
  /** Criteria for the judge. */
  judge?: string[];
  sample?: number;
  /** Adds the figures to the store, for `history`. */
  record?: boolean;
}

const DRAFTS = "drafts.yaml";
const RESULT = "traces.json";
const MOST_ERRORS_SHOWN = 5;

/** Scores what agents did in production with the suite's judge and checks, and drafts tasks from the failures. */
export function tracesCommand(options: TracesOptions, context: CommandContext): Promise<TracesResult> {
  collectGarbageSooner();
  return withSuite(options, context, async ({ suite }) => {
    const out = resolve(context.cwd, options.out);
    const chosen = await prepare(suite, options);
    const grader = openGrader(suite, context, options.concurrency);
    const servers = Object.values(suite.treatments).flatMap(({ mcp }) => Object.keys(mcp));
    // All are read before any is judged, so that what cannot be read is known before money is spent.
    const found = await findTraces(options.paths, { cwd: context.cwd, out, servers });
    const sources = found.sources.map((source) => redacted(source, grader.redact, chosen?.prompt));
    const sample = drawTraces(sources, options.sample ?? DEFAULT_SAMPLE);
    const rubrics = traceRubrics(suite, options.judge ?? []);
    const scoring = { suite, grader, rubrics, chosen, signal: context.signal };
    const scored = await grader.each(
      sources.filter((source) => sample.has(source)),
      (source) => score(source, scoring),
    );
    const screened = await screen(
      sources.filter((source) => !sample.has(source)),
      scoring,
    );
    const breaches = breachesOf([...scored, ...screened]);
    const unapplied = unappliedOf([...scored, ...screened], rubrics.taskOnly);
    const errors = found.problems.map(({ message }) => grader.redact(message));

    const stored = readStored({ dir: resolve(context.cwd, options.store), suite: suite.name, branch: options.branch });
    const treatment = suite.treatment ?? stored.latest?.treatment ?? "";
    const baseline = storedFigures(suite.tasks.flatMap((task) => stored.of(treatment, task) ?? []));
    const warnings = [
      ...errors.slice(0, MOST_ERRORS_SHOWN).map((error) => `Left out: ${error}`),
      ...(errors.length > MOST_ERRORS_SHOWN
        ? [`\`${RESULT}\` lists all ${errors.length} places that could not be read.`]
        : []),
      ...unappliedWarnings(unapplied),
      ...sampleNote(scored.length, sources.length),
      ...warningsOf(scored, found.skipped),
      ...(baseline ? [] : ["The suite's own figures are not stored yet. `benchgate record` stores them."]),
    ];
    const run = assemble([{ trials: scored, warnings }], suite.name, options.suite);
    run.header.conditions.judge = suite.judge?.model ?? null;
    run.header.alerts = [...breaches.map(breachText), ...(baseline ? [storedWords(baseline)] : [])];
    const sourceOf = new Map(run.trials.map((trial, index) => [trial, scored[index]!]));
    const detailOf = (trial: TrialRecord): Detail => {
      const {
        inputTokens = null,
        cachedTokens = null,
        outputTokens = null,
        costUsd = null,
        uncachedCostUsd = null,
      } = trial;
      const usage = { inputTokens, cachedTokens, outputTokens, costUsd, uncachedCostUsd };
      return { trajectory: { ...sourceOf.get(trial)!.source.read().trajectory, usage }, diff: null };
    };
    publish(saveDerived(run, out, detailOf));
    const hasFigures = run.trials.some(({ outcome }) => outcome !== "error");
    const history =
      options.record && hasFigures ? await recordTrend(run, rubrics.rubricOf(chosen), options, context) : null;

    const shown = (name: string): string => relative(context.cwd, join(out, name));
    const drafts = draftTasks([...scored, ...screened], suite.defaultRubric);
    const aside = saveDrafts(join(out, DRAFTS), drafts);
    if (aside !== undefined)
      warnings.push(`The drafts that you had edited are now \`${relative(context.cwd, aside)}\`.`);
    const result: TracesResult = {
      format: 1,
      suite: suite.name,
      ...liveFigures(run.trials),
      found: sources.length,
      breaches,
      unapplied,
      errors,
      history,
      stored: baseline,
      drafts: drafts.count > 0 ? { file: shown(DRAFTS), tasks: drafts.count } : null,
      warnings,
      report: shown(FILES.report),
    };
    writeJson(join(out, RESULT), result);
    return result;
  });
}

function redacted(source: TraceSource, redact: Redact, defaultPrompt = ""): TraceSource {
  return {
    name: redact(source.name),
    read() {
      const { trajectory, ...trace } = source.read();
      return {
        ...trace,
        trajectory: redactTrajectory({ ...trajectory, prompt: trajectory.prompt || defaultPrompt }, redact),
      };
    },
  };
}

/** A rare breach must not depend on being sampled. Returns the traces with a breach or a critical check that was not applied. */
async function screen(sources: readonly TraceSource[], scoring: Scoring): Promise<Scored[]> {
  const notable: Scored[] = [];
  if (!scoring.suite.tasks.some(({ rubric }) => rubric.some(({ critical }) => critical))) return notable;
  for (const source of sources) {
    await setImmediate();
    if (scoring.signal.aborted) throw new Interrupted("Stopped. Nothing was written.");
    const scored = await score(source, scoring, true);
    const isNotable = scored.unapplied.length > 0 || (!scored.known && scoring.rubrics.taskOnly.length > 0);
    if (scored.report.breach) notable.push(scored);
    else if (isNotable) notable.push({ ...scored, messages: [], report: { outcome: "error" } });
  }
  return notable;
}

/** Returns the task that `--task` names. */
async function prepare(suite: Suite, { task, judge = [] }: TracesOptions): Promise<Task | undefined> {
  await refuseBadRubrics(suite.tasks);
  if (judge.length > 0 && !suite.judge) {
    throw new InputError(`--judge needs a judge in the suite, such as \`judge: { model: ${SUGGESTED_JUDGE} }\`.`, {
      file: suite.path,
    });
  }
  if (judge.some((criterion) => criterion.trim() === ""))
    throw new InputError("--judge needs a sentence for the judge to check in each trace.");
  const chosen = suite.tasks.find(({ id }) => id === task);
  if (task === undefined || chosen) return chosen;
  const ids = suite.tasks.map(({ id }) => id);
  throw new InputError(`there is no task "${task}". ${suggest(task, ids)}`, { file: suite.path });
}
