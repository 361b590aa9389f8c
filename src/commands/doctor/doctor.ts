import { resolve } from "node:path";
import { readRuns } from "../../store/folder.ts";
import type { JobContext, TrialOptions } from "../shared/options.ts";
import { withSuite } from "../shared/run-context.ts";
import { type Diagnosis, diagnose } from "./diagnose.ts";

export type DoctorOptions = Pick<TrialOptions, "suite" | "store" | "branch" | "cache">;

/** Holds the working tree's suite against its history. It runs no trial. */
export function doctorJob(options: DoctorOptions, context: JobContext): Promise<Diagnosis> {
  return withSuite(options, context, ({ suite, snapshot }) => {
    const dir = resolve(context.cwd, options.store);
    return diagnose(suite, snapshot.dir, readRuns({ dir, suite: suite.name, branch: options.branch, exact: true }));
  });
}
