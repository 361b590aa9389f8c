import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fromAtif } from "../agents/trajectory/atif-read.ts";
import { toAtif } from "../agents/trajectory/atif-write.ts";
import type { Trajectory } from "../agents/trajectory/model.ts";
import type { TrialKey } from "../decide/model.ts";
import { InputError } from "../lib/input/errors.ts";
import { parseJson } from "../lib/input/json.ts";
import { MEGABYTE } from "../lib/input/text.ts";
import { readInside } from "../lib/process/confined.ts";
import { FILES } from "./files.ts";
import type { TrialReport } from "./model.ts";
import { trialNumber } from "./trial-number.ts";

const TRANSCRIPT = "trajectory.json";
const DIFF = "changes.diff";
const SERVICES = "services.log";
const LARGEST_DETAIL = 64 * MEGABYTE;

export interface Detail {
  trajectory: Trajectory | null;
  diff: string | null;
  /** What the trial's services printed. */
  services?: string | null;
}

/** Saves a trial's transcript and diff in a folder of their own, and gives its path within the run's folder. */
export function writeDetail(
  runDir: string,
  { task, arm, index }: Pick<TrialKey, "task" | "arm" | "index">,
  { trajectory, diff, services }: Detail,
): string {
  const name = `${FILES.details}/${safe(task)}/${safe(arm)}-${trialNumber({ index })}`;
  let detail = name;
  // A retry, or another task whose id differs only in what `safe` drops, must not overwrite it.
  for (let copy = 2; !mkdirSync(join(runDir, detail), { recursive: true }); copy++) detail = `${name}.${copy}`;
  if (trajectory) writeFileSync(join(runDir, detail, TRANSCRIPT), `${JSON.stringify(toAtif(trajectory), null, 2)}\n`);
  if (diff !== null) writeFileSync(join(runDir, detail, DIFF), diff);
  if (services) writeFileSync(join(runDir, detail, SERVICES), services);
  return detail;
}

/** A run's folder may come from anyone. What is missing, damaged or outside it is null. */
export function readDetail(runDir: string, { detail }: Pick<TrialReport, "detail">): Detail {
  const read = (name: string): string | null => readPart(runDir, detail, name);
  return { trajectory: parseTranscript(read(TRANSCRIPT)), diff: read(DIFF), services: read(SERVICES) };
}

export function readDiff(runDir: string, { detail }: Pick<TrialReport, "detail">): string | null {
  return readPart(runDir, detail, DIFF);
}

function readPart(runDir: string, detail: string | undefined, name: string): string | null {
  const file = detail === undefined ? undefined : readInside(runDir, `${detail}/${name}`, LARGEST_DETAIL);
  return file && "bytes" in file ? file.bytes.toString() : null;
}

function parseTranscript(text: string | null): Trajectory | null {
  try {
    return text === null ? null : fromAtif(parseJson(text, { file: TRANSCRIPT }));
  } catch (error) {
    if (error instanceof InputError) return null;
    throw error;
  }
}

/** A name that every file system, and GitHub's artifacts, accept. */
function safe(name: string): string {
  return Array.from(name.replaceAll(/^\.|[^\p{L}\p{N}_.@~-]/gu, "_"))
    .slice(0, 60)
    .join("");
}
