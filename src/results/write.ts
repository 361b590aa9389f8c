import { appendFileSync, existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { LogEntry } from "../decide/model.ts";
import { InputError } from "../lib/input/errors.ts";
import { FILES, makeFolder, writeJson, writeWhole } from "./files.ts";
import type { Header, Run, TrialReport } from "./model.ts";

type Entry = LogEntry<TrialReport>;

/** Writes a run that was made from trials that already exist. */
export function saveRun(run: Run, dir: string): void {
  startLog(dir, run.header, run.trials, { keepDetails: run.dir === dir });
}

/** Takes over a folder for a run that starts from these entries. Gives the function that appends to its log. */
export function startLog(
  dir: string,
  header: Header,
  entries: Entry[],
  options: { keepDetails: boolean },
): (entry: Entry) => void {
  makeFolder(dir);
  if (!options.keepDetails) clearRun(dir);
  clearVerdict(dir);
  rmSync(join(dir, FILES.ending), { force: true });
  const log = join(dir, FILES.log);
  writeWhole(log, inPieces(entries));
  writeJson(join(dir, FILES.header), header);
  return (entry) => appendFileSync(log, lineOf(entry));
}

/** A later step must not read an earlier run's verdict as this one's. `report` can draw these files again. */
export function clearVerdict(dir: string): void {
  if (!existsSync(join(dir, FILES.header))) return;
  for (const name of [FILES.result, FILES.summary, FILES.junit, FILES.report]) rmSync(join(dir, name), { force: true });
}

function clearRun(dir: string): void {
  const details = join(dir, FILES.details);
  if (existsSync(details) && !existsSync(join(dir, FILES.header))) {
    throw new InputError(
      "the transcripts would overwrite this folder, which benchgate did not create. Choose another --out.",
      {
        file: details,
      },
    );
  }
  rmSync(details, { recursive: true, force: true });
}

function* inPieces(entries: Entry[]): Generator<string> {
  for (let at = 0; at < entries.length; at += 200)
    yield entries
      .slice(at, at + 200)
      .map(lineOf)
      .join("");
}

function lineOf(entry: Entry): string {
  return `${JSON.stringify(entry)}\n`;
}
