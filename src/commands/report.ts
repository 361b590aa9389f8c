import { existsSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { buildScorecard } from "../report/scorecard/build.ts";
import { publicRun } from "../report/scorecard/public-run.ts";
import { type Result, resultOf } from "../report/scorecard/result.ts";
import { FILES } from "../results/files.ts";
import type { ScoreOptions } from "../results/importers/model.ts";
import type { Run } from "../results/model.ts";
import { withVersions } from "./bisect/saved.ts";
import { outBeside, readInput } from "./shared/derived-run.ts";
import type { CommandContext } from "./shared/options.ts";

export interface ReportOptions extends ScoreOptions {
  path: string;
  out: string;
  public?: boolean;
}

/** Reads trials that exist, to be drawn in `out`. */
export async function reportCommand(
  options: ReportOptions,
  context: CommandContext,
): Promise<{ run: Run; out: string }> {
  const run = await readInput(options.path, options, context);
  return { run: withVersions(options.public ? publicRun(run) : run), out: folderFor(run, options, context.cwd) };
}

/** A run may be redrawn in its own folder. Nothing else goes among a run's files, nor over an input. */
function folderFor(run: Run, options: ReportOptions, cwd: string): string {
  const out = resolve(cwd, options.out);
  if (!options.public && run.dir !== undefined && resolve(run.dir) === out) return out;
  const name = options.public ? "public" : "report";
  const isTaken = existsSync(join(out, FILES.header)) || (options.public && out === resolve(cwd, ".benchgate/out"));
  const folder = outBeside(isTaken ? join(out, name) : out, [options.path], name, cwd);
  if (!options.public || folder === out) return folder;
  const result = resultOf(buildScorecard(run));
  for (let copy = 1; ; copy++) {
    const each = copy === 1 ? folder : `${folder}-${copy}`;
    if (!holdsOtherResult(each, result)) return each;
  }
}

/** A table has no id, so two results are told apart by their figures. */
function holdsOtherResult(dir: string, result: Result): boolean {
  const file = join(dir, FILES.result);
  if (!existsSync(file)) return false;
  const identity = ({ suite, arms, tasks }: Result): string => JSON.stringify([suite, arms, tasks]);
  try {
    return identity(JSON.parse(readFileSync(file, "utf8")) as Result) !== identity(result);
  } catch {
    return true;
  }
}
