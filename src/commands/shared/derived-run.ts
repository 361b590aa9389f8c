import { existsSync, realpathSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { FILES } from "../../results/files.ts";
import { type ImportedRun, readTrials } from "../../results/importers/index.ts";
import type { ScoreOptions } from "../../results/importers/model.ts";
import { lockFolder } from "../../results/lock.ts";
import type { Run, TrialRecord } from "../../results/model.ts";
import { type Detail, readDetail, writeDetail } from "../../results/transcript.ts";
import { saveRun } from "../../results/write.ts";
import type { CommandContext } from "./options.ts";

// What the commands share that make a run out of trials that already exist.

export function readInput(
  path: string,
  { score, passAt }: ScoreOptions,
  context: CommandContext,
): Promise<ImportedRun> {
  return readTrials(resolve(context.cwd, path), { shownAs: path, score, passAt });
}

/** `out`, or where that would write over an input, a folder of this name in it. */
export function outBeside(out: string, inputs: readonly string[], name: string, cwd: string): string {
  const dir = resolve(cwd, out);
  const holdsInput = (input: string): boolean => {
    const path = realpathSync(resolve(cwd, input));
    if (statSync(path).isDirectory()) return path === realpathSync(dir);
    return Object.values(FILES).some((file) => path === join(realpathSync(dir), file));
  };
  return existsSync(dir) && inputs.some(holdsInput) ? outBeside(join(dir, name), inputs, name, cwd) : dir;
}

/** Takes over a folder and saves a run there, with a copy of each transcript, so that the run is self-contained. */
export function saveDerived(run: Run, dir: string, detailOf: (trial: TrialRecord) => Detail | undefined): Run {
  const unlock = lockFolder(dir);
  try {
    saveRun({ ...run, dir: undefined, trials: [] }, dir);
    const trials = run.trials.map((trial) => {
      const detail = detailOf(trial);
      if (!detail && trial.detail === undefined) return trial;
      return { ...trial, detail: detail && writeDetail(dir, trial, detail) };
    });
    const whole = { ...run, trials, dir };
    saveRun(whole, dir);
    return whole;
  } finally {
    unlock();
  }
}

export function detailIn({ dir }: Run, trial: TrialRecord): Detail | undefined {
  return dir && trial.detail ? readDetail(dir, trial) : undefined;
}
