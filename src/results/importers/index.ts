import { existsSync, statSync } from "node:fs";
import { basename, dirname, extname, join, parse } from "node:path";
import { glob } from "tinyglobby";
import { isAtif } from "../../agents/trajectory/atif-read.ts";
import { attemptsOf } from "../../decide/attempts.ts";
import { InputError } from "../../lib/input/errors.ts";
import { isObject, parseJson } from "../../lib/input/json.ts";
import { parseJsonLines } from "../../lib/input/table/json-lines.ts";
import { MEGABYTE, readText } from "../../lib/input/text.ts";
import { FILES } from "../files.ts";
import { readLog, readRun } from "../read.ts";
import { trialNumber } from "../trial-number.ts";
import { type ImportedRun, assemble } from "./assemble.ts";
import { includeCachedTokens } from "./cached-tokens.ts";
import { harbor } from "./harbor.ts";
import { unpackInspectLog } from "./inspect-zip.ts";
import { inspect } from "./inspect.ts";
import type { Imported, Importer, ScoreOptions } from "./model.ts";
import { keepNewestRuns } from "./newest-runs.ts";
import { otherKindError } from "./other-kinds.ts";
import { promptfoo } from "./promptfoo.ts";
import { readTrialTable } from "./table.ts";

export type { ImportedRun } from "./assemble.ts";

const IMPORTERS: readonly Importer[] = [promptfoo, inspect, harbor];

const MOST_JSON_BYTES = 128 * MEGABYTE;
const EXPECTED = `a run's folder, a table of trials as CSV or JSON Lines, or results from ${IMPORTERS.map((each) => each.name).join(", ")}`;
const TRAJECTORY: Imported = {
  trials: [],
  warnings: [],
  whyEmpty:
    "an ATIF trajectory has no outcome. Give the trial's result.json, or score it with `benchgate import traces`.",
};

export interface ReadTrialsOptions extends ScoreOptions {
  /** The name to show in errors: the path as the user typed it. */
  shownAs?: string;
}

/** Reads trials that already exist: a run's folder or log, a table, or another tool's file or folder of results. */
export async function readTrials(path: string, options: ReadTrialsOptions = {}): Promise<ImportedRun> {
  const file = options.shownAs ?? path;
  const stats = existsSync(path) ? statSync(path) : undefined;
  if (!stats) throw new InputError(`no such file or folder. Expected ${EXPECTED}.`, { file });
  const dir = stats.isDirectory() ? path : dirname(path);
  const ofRun = stats.isDirectory() || Object.values<string>(FILES).includes(basename(path));
  if (ofRun && existsSync(join(dir, FILES.header))) return readRun(dir);

  const parts = stats.isDirectory() ? await readFolder(path, file, options) : [await readGiven(path, file, options)];
  const known = parts.filter((part) => part !== undefined);
  if (known.length === 0) throw new InputError(`expected ${EXPECTED}.`, { file });
  const run = assemble(includeCachedTokens(keepNewestRuns(known)), parse(path).name, file);
  if ((options.score ?? options.passAt) !== undefined && !known.some((part) => part.scored)) {
    run.header.warnings.push(
      `\`--score\` and \`--pass-at\` change nothing in \`${file}\`, whose trials already pass or fail.`,
    );
  }
  return run;
}

/** Inspect keeps a log for each task, and Harbor a folder for each trial. */
async function readFolder(dir: string, shownAs: string, options: ScoreOptions): Promise<(Imported | undefined)[]> {
  const names = await glob(["*.{eval,json}", "*/result.json", FILES.log], { cwd: dir, caseSensitiveMatch: false });
  const parts = [];
  for (const name of names.sort()) parts.push(await readFile(join(dir, name), join(shownAs, name), options));
  if (parts.some(Boolean)) return parts;
  for (const name of (await glob("*", { cwd: dir })).sort().slice(0, 100)) {
    const error = otherKindError(join(dir, name), join(shownAs, name), "trials");
    if (error) throw error;
  }
  return parts;
}

async function readGiven(path: string, file: string, options: ScoreOptions): Promise<Imported> {
  try {
    const imported = await readFile(path, file, options);
    if (!imported) throw new InputError(`expected ${EXPECTED}.`, { file });
    return imported;
  } catch (error) {
    const isInspectLog = extname(path).toLowerCase() === ".eval";
    throw (error instanceof InputError && !isInspectLog && otherKindError(path, file, "trials")) || error;
  }
}

async function readFile(path: string, file: string, options: ScoreOptions): Promise<Imported | undefined> {
  const imported = (data: unknown): Imported | undefined =>
    isAtif(data) ? TRAJECTORY : IMPORTERS.find((importer) => importer.recognises(data))?.read(data, file, options);
  const text = (): string => readText(path, { maxBytes: MOST_JSON_BYTES, shownAs: file });
  switch (extname(path).toLowerCase()) {
    case ".eval":
      return imported(await unpackInspectLog(path, file));
    case ".json":
      return imported(parseJson(text(), { file }));
    case ".jsonl":
    case ".ndjson": {
      const lines = text();
      const [first] = parseJsonLines(lines, file);
      if (isObject(first?.value) && "phase" in first.value && "attempt" in first.value) return readLoneLog(path);
      if (IMPORTERS.some((importer) => importer.recognises([first?.value]))) {
        return imported(Array.from(parseJsonLines(lines, file), (line) => line.value));
      }
    }
  }
  return readTrialTable(path, file);
}

/** A `trials.jsonl` that has been separated from its `run.json` and its transcripts. */
function readLoneLog(path: string): Imported {
  const trials = attemptsOf(readLog(path)).map(
    ({ task, arm, index, attempt: _attempt, detail: _detail, ...report }) => ({
      system: { treatment: arm },
      task: { id: task, fingerprint: null },
      identity: String(index),
      label: trialNumber({ label: report.label, index }),
      report,
    }),
  );
  return { trials, warnings: [] };
}
