import { resolve } from "node:path";
import { findRepository } from "../../git/repository.ts";
import type { Check } from "../../grading/schema.ts";
import { fingerprintOf } from "../../lib/input/hash.ts";
import type { Run } from "../../results/model.ts";
import { recordTrials } from "../../store/record.ts";
import type { CommandContext } from "../shared/options.ts";
import { originOf } from "../shared/origin.ts";
import { byFingerprint } from "./rubric.ts";

const TASK = "conversations";

/**
 * Adds a day's traces to the store as one run of one task, under a suite name of their own, so that they have a history
 * and never become part of a gate's baseline. Gives that name.
 */
export async function recordTrend(
  run: Run,
  rubric: readonly Check[],
  options: { store: string; branch?: string | undefined },
  { cwd, credentials, signal }: CommandContext,
): Promise<string> {
  const origin = await originOf(await findRepository(cwd, { credentials, signal }), undefined);
  const name = `${run.header.suite.name}-live`;
  // Scores under other checks or another judge are not comparable, and history then starts a new series.
  const fingerprint = fingerprintOf([[...byFingerprint(rubric).keys()], run.header.conditions.judge]);
  const header = { ...run.header, suite: { ...run.header.suite, name }, tasks: [{ id: TASK, fingerprint }] };
  const trials = run.trials.map((trial, index) => ({ ...trial, task: TASK, index }));
  const place = { ...origin, committedAt: new Date(), branch: options.branch ?? origin.branch };
  recordTrials({ header, trials, ending: run.ending }, { ...place, dir: resolve(cwd, options.store) });
  return name;
}
