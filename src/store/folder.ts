import { accessSync, constants, existsSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import * as z from "zod";
import { InputError, isDiskFull, isMissing, messageOf } from "../lib/input/errors.ts";
import { parseJson } from "../lib/input/json.ts";
import { MEGABYTE, readText } from "../lib/input/text.ts";
import { makeFolder, writeWhole } from "../results/files.ts";
import { STORE_FORMAT, type StoredRun, storedRunSchema } from "./format.ts";
import { type BranchChoice, MARKER, RUNS, chooseBranch, currentPaths, folderName, runPath } from "./layout.ts";

const MAX_RUN_BYTES = 64 * MEGABYTE;
export const MARKER_TEXT = `${JSON.stringify({ format: STORE_FORMAT })}\n`;

const versioned = z.object({ format: z.int().min(1) });

export interface RunQuery extends BranchChoice {
  dir: string;
  suite: string;
  /** Read no other branch where this one has no runs. */
  exact?: boolean;
  /** Only this many of the newest. */
  last?: number;
  /** Also the runs that were kept out of the baseline. */
  withExcluded?: boolean;
}

export interface Runs {
  /** Oldest first, all of one branch. */
  runs: StoredRun[];
  /** A sentence for the files that were damaged, and so left out. */
  warnings: string[];
}

export function readRuns(query: RunQuery): Runs {
  const { dir, suite, branch, exact, last, withExcluded } = query;
  checkStore(dir);
  const parent = `${RUNS}/${folderName(suite)}`;
  const folder =
    exact && branch !== undefined
      ? folderName(branch)
      : chooseBranch(list(dir, parent), (each) => newestPaths(dir, `${parent}/${each}`, 1, withExcluded)[0], query);
  return readPaths(dir, folder === undefined ? [] : newestPaths(dir, `${parent}/${folder}`, last, withExcluded));
}

/** The newest run of each suite and branch. */
export function readNewestRuns(dir: string): StoredRun[] {
  checkStore(dir);
  return readPaths(
    dir,
    branchFolders(dir).flatMap((folder) => newestPaths(dir, folder, 1, true)),
  ).runs;
}

export function allRunPaths(dir: string): string[] {
  return branchFolders(dir).flatMap((folder) => newestPaths(dir, folder, Infinity, true));
}

/** Needs no lock: each run has a file of its own, and nothing else in the store depends on it. */
export function writeRun(dir: string, run: StoredRun): void {
  checkStore(dir);
  if (!readStoredRun(dir, runPath(run)))
    writeFile(dir, runPath(run), `${JSON.stringify(storedRunSchema.parse(run))}\n`);
}

export function writeFile(dir: string, path: string, content: string): void {
  if (path !== MARKER && !existsSync(join(dir, MARKER))) writeFile(dir, MARKER, MARKER_TEXT);
  const file = join(dir, path);
  makeFolder(dirname(file));
  writing(dir, () => writeWhole(file, content));
}

/** Trials are paid for, so a store that cannot take them is refused first. */
export function checkWritable(dir: string): void {
  if (existsSync(dir)) writing(dir, () => accessSync(`${dir}/`, constants.W_OK));
  else checkWritable(dirname(dir));
}

function writing(dir: string, write: () => void): void {
  try {
    write();
  } catch (error) {
    if (isDiskFull(error)) throw error;
    throw new InputError(`cannot write the store here (${messageOf(error)}). Choose another --store.`, { file: dir });
  }
}

/** `shownAs` names the store in errors, where `dir` is a temporary copy. */
export function checkStore(dir: string, shownAs = dir): void {
  if (!existsSync(join(dir, MARKER))) return;
  const file = `${shownAs}/${MARKER}`;
  const format = formatOf(readJson(join(dir, MARKER)));
  if (format === undefined) {
    throw new InputError(`the store is damaged: this file should contain ${MARKER_TEXT.trim()}. Restore it.`, { file });
  }
  refuseNewer(format, file);
}

function readPaths(dir: string, paths: string[]): Runs {
  const read = paths.map((path) => readStoredRun(dir, path));
  const damaged = paths.filter((_, index) => read[index] === undefined);
  const which = damaged.length > 1 ? `${damaged.length} damaged runs were` : "a damaged run was";
  const warning = `In the store, ${which} left out. Restore or delete ${damaged.slice(-3).join(", ")}.`;
  return { runs: read.filter((run) => run !== undefined), warnings: damaged.length > 0 ? [warning] : [] };
}

/** Undefined where the file is missing or damaged. */
export function readStoredRun(dir: string, path: string): StoredRun | undefined {
  const file = join(dir, path);
  const data = readJson(file);
  refuseNewer(formatOf(data) ?? STORE_FORMAT, file);
  const run = storedRunSchema.safeParse(data).data;
  // A file that was copied or moved would count twice, or for the wrong suite.
  return run && runPath(run) === path ? run : undefined;
}

function refuseNewer(format: number, file: string): void {
  if (format <= STORE_FORMAT) return;
  throw new InputError(
    `a newer benchgate wrote this store (format ${format}; this release reads ${STORE_FORMAT}). Upgrade benchgate.`,
    { file },
  );
}

function formatOf(data: unknown): number | undefined {
  return versioned.safeParse(data).data?.format;
}

/** Undefined where the file cannot be read as JSON. */
function readJson(file: string): unknown {
  try {
    const text = readText(file, { maxBytes: MAX_RUN_BYTES });
    // A small file cannot exhaust memory, and checking thousands of them for that takes longer than parsing them.
    return text.length < MEGABYTE ? JSON.parse(text) : parseJson(text, { file });
  } catch (error) {
    if (error instanceof InputError || error instanceof SyntaxError) return undefined;
    throw error;
  }
}

/** Oldest first. Months are listed from the newest back, and only until there are enough. */
function newestPaths(dir: string, folder: string, count = Infinity, withExcluded = false): string[] {
  const months: string[][] = [];
  let found = 0;
  for (const month of list(dir, folder).reverse()) {
    if (found >= count) break;
    const paths = list(dir, `${folder}/${month}`).map((name) => `${folder}/${month}/${name}`);
    months.unshift(currentPaths(paths, withExcluded));
    found += months[0]?.length ?? 0;
  }
  return months.flat().slice(-count);
}

function branchFolders(dir: string): string[] {
  return list(dir, RUNS).flatMap((suite) => list(dir, `${RUNS}/${suite}`).map((each) => `${RUNS}/${suite}/${each}`));
}

function list(dir: string, folder: string): string[] {
  try {
    return readdirSync(join(dir, folder)).sort();
  } catch (error) {
    if (isMissing(error)) return [];
    throw new InputError(`cannot read the store: ${messageOf(error)}`, { file: dir });
  }
}
