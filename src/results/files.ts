import { appendFileSync, existsSync, mkdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve, sep } from "node:path";
import { InputError, isDiskFull, messageOf } from "../lib/input/errors.ts";

export const FILES = {
  header: "run.json",
  log: "trials.jsonl",
  details: "trials",
  ending: "ending.json",
  result: "result.json",
  summary: "summary.md",
  junit: "junit.xml",
  report: "report.html",
} as const;

const OWN_FOLDER = ".benchgate";

/** Makes a folder. A `.benchgate` on the way to it gets a `.gitignore`, so that the user's `git status` stays clean. */
export function makeFolder(dir: string): void {
  try {
    mkdirSync(dir, { recursive: true });
  } catch (error) {
    if (isDiskFull(error)) throw error;
    throw new InputError(`cannot make this folder (${messageOf(error)}). Choose another.`, { file: dir });
  }
  const steps = resolve(dir).split(sep);
  if (!steps.includes(OWN_FOLDER)) return;
  const ignore = join(steps.slice(0, steps.indexOf(OWN_FOLDER) + 1).join(sep), ".gitignore");
  if (!existsSync(ignore)) writeFileSync(ignore, "*\n");
}

/** Writes a file so that a reader, or a kill, never finds half of it. */
export function writeWhole(file: string, content: string | Uint8Array | Generator<string>): void {
  const draft = `${file}.${process.pid}.part`;
  try {
    const inPieces = typeof content !== "string" && !(content instanceof Uint8Array);
    writeFileSync(draft, inPieces ? "" : content);
    if (inPieces) for (const piece of content) appendFileSync(draft, piece);
    renameSync(draft, file);
  } catch (error) {
    rmSync(draft, { force: true });
    throw error;
  }
}

export function writeJson(file: string, data: unknown): void {
  writeWhole(file, `${JSON.stringify(data, null, 2)}\n`);
}
