import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { publicRun } from "../report/scorecard/public-run.ts";
import { FILES } from "../results/files.ts";
import type { ScoreOptions } from "../results/importers/model.ts";
import type { Run } from "../results/model.ts";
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
  return { run: options.public ? publicRun(run) : run, out: folderFor(run, options, context.cwd) };
}

/** A run may be redrawn in its own folder. Nothing else goes among a run's files, nor over an input. */
function folderFor(run: Run, options: ReportOptions, cwd: string): string {
  const out = resolve(cwd, options.out);
  if (!options.public && run.dir !== undefined && resolve(run.dir) === out) return out;
  const name = options.public ? "public" : "report";
  return outBeside(existsSync(join(out, FILES.header)) ? join(out, name) : out, [options.path], name, cwd);
}
