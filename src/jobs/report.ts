import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import type { ScoreOptions } from "../importers/model.ts";
import { FILES } from "../output/files.ts";
import type { Run } from "../output/model.ts";
import { keepHeapSmall } from "../process/heap.ts";
import { publicRun } from "../scorecard/public.ts";
import type { JobContext } from "./options.ts";
import { outBeside, readInput } from "./steps/derived.ts";
import { type Published, publish } from "./steps/publish.ts";

export interface ReportOptions extends ScoreOptions {
  path: string;
  out: string;
  public?: boolean;
}

/** Redraws trials that exist. */
export async function reportJob(options: ReportOptions, context: JobContext): Promise<Published> {
  keepHeapSmall();
  const run = await readInput(options.path, options, context);
  const dir = folderFor(run, options, context.cwd);
  return publish(options.public ? publicRun(run) : run, dir);
}

/** A run may be redrawn in its own folder. Nothing else goes among a run's files, nor over an input. */
function folderFor(run: Run, options: ReportOptions, cwd: string): string {
  const out = resolve(cwd, options.out);
  if (!options.public && run.dir !== undefined && resolve(run.dir) === out) return out;
  const name = options.public ? "public" : "report";
  return outBeside(existsSync(join(out, FILES.header)) ? join(out, name) : out, [options.path], name, cwd);
}
