import { existsSync, writeFileSync } from "node:fs";
import { dirname, extname, join, relative, resolve } from "node:path";
import type { Trajectory } from "../../agents/trajectory/model.ts";
import { turnsOf } from "../../agents/trajectory/turns.ts";
import { outcomesOf } from "../../decide/attempts.ts";
import { seededRandom, shuffled } from "../../decide/stats/random.ts";
import { InputError } from "../../lib/input/errors.ts";
import { makeFolder } from "../../results/files.ts";
import type { ImportedRun } from "../../results/importers/index.ts";
import type { ScoreOptions } from "../../results/importers/model.ts";
import { selectArm } from "../../results/importers/select-arm.ts";
import type { TrialRecord } from "../../results/model.ts";
import { detailIn, readInput } from "../shared/derived-run.ts";
import type { CommandContext } from "../shared/options.ts";
import { readLabels } from "./labels.ts";
import { type ReviewResult, reviewResult } from "./result.ts";
import { type Accuracy, type Drawn, sampleSize } from "./sample.ts";
import { type Mark, type SheetEntry, judgeChecks, readSheet, referenceOf, writeSheet } from "./sheet.ts";

export interface DrawOptions extends Accuracy, ScoreOptions {
  path: string;
  sheet: string;
  seed: number;
  system?: string;
  /** Draw from passes alone, so that the margin applies to precision. */
  passes?: boolean;
  /** Where the trials are themselves a random sample of more. */
  population?: number;
}

/** Writes a random sample of trials as a sheet for people to mark. */
export async function drawSample(options: DrawOptions, context: CommandContext): Promise<Drawn> {
  const { path: file, system } = options;
  const sheet = resolve(context.cwd, options.sheet);
  const refuse = (problem: string): InputError => new InputError(problem, { file: options.sheet });
  if (extname(sheet).toLowerCase() !== ".csv")
    throw refuse("a sheet is CSV, which any spreadsheet opens. End its name with .csv.");
  if (existsSync(sheet))
    throw refuse("this sheet exists, and may contain marks. Read it with --marked, or choose another --sheet.");
  const run = await readInput(file, options, context);
  const chosen = system === undefined ? run.trials : selectArm(run, system, { file, flag: "--system" }).trials;
  const trials = outcomesOf(chosen).filter((trial) => !options.passes || trial.outcome === "pass");
  if (trials.length === 0) {
    throw new InputError(
      `no trial here ${options.passes ? "passed" : "has an outcome"}, so there is nothing to review.`,
      { file },
    );
  }
  const population = Math.max(options.population ?? 0, trials.length);
  const needed = sampleSize(options, population);
  // Rows stay in random order, so a sheet that is marked from the top is a fair sample at any point.
  const sample = shuffled(trials, seededRandom(options.seed)).slice(0, needed);
  const prompts = new Map([...run.header.previews, ...run.header.tasks].map((task) => [task.id, task.prompt]));
  const entries = sample.map((trial) => entryOf(run, trial, prompts.get(trial.task), context.cwd));
  makeFolder(dirname(sheet));
  writeFileSync(sheet, writeSheet(entries, population, options.passes ? "passes" : "all"), { flag: "wx" });
  return { format: 1, sheet: options.sheet, needed, drawn: sample.length, trials: trials.length };
}

export interface MarkedOptions extends ScoreOptions {
  marked: string;
  confidence: number;
  /** The trials that the sheet was drawn from, for the graders' reasons. */
  path?: string;
}

export async function readMarks(options: MarkedOptions, context: CommandContext): Promise<ReviewResult> {
  const sheet = await readSheet(resolve(context.cwd, options.marked), options.marked);
  const run = options.path === undefined ? undefined : await readInput(options.path, options, context);
  const trials = new Map(outcomesOf(run?.trials ?? []).map((trial) => [referenceOf(trial), trial]));
  const mismatch =
    run && sheet.marks.find((mark) => trials.get(mark.reference)?.outcome !== (mark.passed ? "pass" : "fail"));
  if (mismatch) {
    const problem = `this row was not drawn from ${options.path}, or a later run has replaced it. Read the sheet without that path.`;
    throw new InputError(problem, { file: options.marked, line: mismatch.line });
  }
  return reviewResult(sheet, options.confidence, (mark) => reasonOf(trials.get(mark.reference), mark));
}

export interface LabelsOptions extends ScoreOptions {
  labels: string;
  path: string;
  system?: string;
  confidence: number;
}

/** Compares the grades with labels that a team already has. */
export async function reviewLabels(options: LabelsOptions, context: CommandContext): Promise<ReviewResult> {
  const { path: file, system, labels } = options;
  const run = await readInput(file, options, context);
  const trials = outcomesOf(
    system === undefined ? run.trials : selectArm(run, system, { file, flag: "--system" }).trials,
  );
  const labelled = await readLabels(resolve(context.cwd, labels), labels, trials);
  const byReference = new Map(trials.map((trial) => [referenceOf(trial), trial]));
  // The question is how the grader does on further answers like these, so the population has no limit.
  return reviewResult({ ...labelled, population: Infinity }, options.confidence, (mark) =>
    reasonOf(byReference.get(mark.reference), mark),
  );
}

function entryOf(run: ImportedRun, trial: TrialRecord, prompt: string | undefined, cwd: string): SheetEntry {
  const trajectory = detailIn(run, trial)?.trajectory;
  return {
    trial,
    prompt: (trajectory && askedIn(trajectory)) || (prompt ?? ""),
    answer: trajectory?.answer ?? run.answers?.get(trial) ?? "",
    transcript: run.dir && trial.detail ? relative(cwd, join(run.dir, trial.detail)) : "",
  };
}

/** All of a conversation that comes before the final answer. */
function askedIn(trajectory: Trajectory): string {
  if (!trajectory.turns) return trajectory.prompt;
  const lines = turnsOf(trajectory).flatMap(({ prompt, answer }) => [`User: ${prompt}`, `Agent: ${answer}`]);
  return lines.slice(0, -1).join("\n\n");
}

function reasonOf(trial: TrialRecord | undefined, { judged, correct }: Mark): string | null {
  if (!trial) return null;
  const checks = judged !== null && judged !== correct ? judgeChecks(trial) : (trial.checks ?? []);
  const relevant = checks.find((check) => check.status === (correct ? "failed" : "held"));
  return relevant?.output || trial.cause || null;
}
