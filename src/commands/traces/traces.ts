import { rmSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { SUGGESTED_JUDGE } from "../../agents/defaults.ts";
import { seededRandom, shuffled } from "../../decide/stats/random.ts";
import { refuseBadRubrics } from "../../grading/schema.ts";
import { InputError } from "../../lib/input/errors.ts";
import { suggest } from "../../lib/input/names.ts";
import { publish } from "../../report/publish.ts";
import { FILES, writeJson, writeWhole } from "../../results/files.ts";
import { assemble } from "../../results/importers/assemble.ts";
import { type Trace, type TraceFile, findTraces, noTraces, readTrace } from "../../results/importers/traces.ts";
import { readStored } from "../../store/read.ts";
import type { Suite, Task } from "../../suite/model.ts";
import { redactTrajectory } from "../../trial/redact.ts";
import { saveDerived } from "../shared/derived-run.ts";
import type { CommandContext, TrialOptions } from "../shared/options.ts";
import { withSuite } from "../shared/run-context.ts";
import { openGrader } from "../shared/saved-trial-grader.ts";
import { draftTasks } from "./drafts.ts";
import { type TracesResult, liveFigures, storedFigures, storedWords } from "./result.ts";
import { traceRubrics } from "./rubric.ts";
import { score, warningsOf } from "./score.ts";

export interface TracesOptions extends Omit<TrialOptions, "resume"> {
  /** Files, and folders to search. */
  paths: string[];
  /** The suite's task that all the traces are of. */
  task?: string;
  /** Criteria for the judge. */
  judge?: string[];
  sample?: number;
}

const DRAFTS = "drafts.yaml";
const RESULT = "traces.json";

/** Scores what agents did in production with the suite's judge and checks, and drafts tasks from the failures. */
export function tracesCommand(options: TracesOptions, context: CommandContext): Promise<TracesResult> {
  return withSuite(options, context, async ({ suite }) => {
    const out = resolve(context.cwd, options.out);
    const chosen = await prepare(suite, options);
    const grader = openGrader(suite, context, options.concurrency);
    const servers = Object.values(suite.treatments).flatMap(({ mcp }) => Object.keys(mcp));
    // A trace is read again each time that it is needed, so that only a few are ever in memory.
    const load = (source: TraceFile): Trace => {
      const { trajectory, ...trace } = readTrace(source, servers)!;
      const prompt = trajectory.prompt || (chosen?.prompt ?? "");
      return { ...trace, trajectory: redactTrajectory({ ...trajectory, prompt }, grader.redact) };
    };
    // All are read before any is judged, so that a bad file costs nothing.
    const files = await findTraces(options.paths, { cwd: context.cwd, out });
    const readable = files.filter((file) => readTrace(file, servers));
    if (readable.length === 0) throw noTraces(options.paths);
    const sample = new Set(shuffled(readable, seededRandom(1)).slice(0, options.sample));
    const rubrics = traceRubrics(suite, options.judge ?? []);
    const scored = await grader.each(
      readable.filter((file) => sample.has(file)),
      (source) => score(source, load(source), { suite, grader, rubrics, chosen, signal: context.signal }),
    );

    const stored = readStored({ dir: resolve(context.cwd, options.store), suite: suite.name, branch: options.branch });
    const treatment = suite.treatment ?? stored.latest?.treatment ?? "";
    const baseline = storedFigures(suite.tasks.flatMap((task) => stored.of(treatment, task) ?? []));
    const warnings = [
      ...warningsOf(scored, files.length - readable.length),
      ...(baseline ? [] : ["The suite's own figures are not stored yet. `benchgate record` stores them."]),
    ];
    const run = assemble([{ trials: scored, warnings }], suite.name, options.suite);
    run.header.conditions.judge = suite.judge?.model ?? null;
    if (baseline) run.header.alerts = [storedWords(baseline)];
    const sources = new Map(run.trials.map((trial, index) => [trial, scored[index]!.source]));
    publish(saveDerived(run, out, (trial) => ({ trajectory: load(sources.get(trial)!).trajectory, diff: null })));

    const shown = (name: string): string => relative(context.cwd, join(out, name));
    const drafts = draftTasks(
      scored.filter(({ report, known, prompt }) => report.outcome === "fail" && !known && prompt.trim() !== ""),
    );
    if (drafts.count > 0) writeWhole(join(out, DRAFTS), drafts.text);
    else rmSync(join(out, DRAFTS), { force: true });
    const result: TracesResult = {
      format: 1,
      suite: suite.name,
      ...liveFigures(run.trials),
      stored: baseline,
      drafts: drafts.count > 0 ? { file: shown(DRAFTS), tasks: drafts.count } : null,
      warnings,
      report: shown(FILES.report),
    };
    writeJson(join(out, RESULT), result);
    return result;
  });
}

/** Gives the task that `--task` names. */
async function prepare(suite: Suite, { task, judge = [] }: TracesOptions): Promise<Task | undefined> {
  await refuseBadRubrics(suite.tasks);
  if (judge.length > 0 && !suite.judge) {
    throw new InputError(`--judge needs a judge in the suite, such as \`judge: { model: ${SUGGESTED_JUDGE} }\`.`, {
      file: suite.path,
    });
  }
  if (judge.some((criterion) => criterion.trim() === ""))
    throw new InputError("--judge needs a sentence for the judge to hold the trace to.");
  const chosen = suite.tasks.find(({ id }) => id === task);
  if (task === undefined || chosen) return chosen;
  const ids = suite.tasks.map(({ id }) => id);
  throw new InputError(`there is no task "${task}". ${suggest(task, ids)}`, { file: suite.path });
}
