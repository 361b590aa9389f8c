// The parts of a run that never took place, for benchmarks and tests.
import { join } from "node:path";
import type { Reason, Status, TaskDecision } from "../../src/decide/model.ts";
import { bare } from "../../src/decide/stats/counts.ts";
import { FILES, writeJson } from "../../src/results/files.ts";
import type { Run, TrialRecord } from "../../src/results/model.ts";
import { saveRun } from "../../src/results/write.ts";

/** A planned trial's first attempt, but for its outcome. */
export function firstAttempt(task: string, arm: string, index: number): Omit<TrialRecord, "outcome"> {
  return { task, arm, phase: "screen", index, attempt: 0, seed: index, planned: true };
}

export function decided(id: string, status: Status): TaskDecision {
  return { id, status, guarded: status !== "unguarded", stored: null, baseline: bare(), candidate: bare() };
}

export function regressed(task: string): Reason {
  return { kind: "task", verdict: "regression", task, text: "It fell." };
}

/** As a job leaves a run, before anything is drawn of it. */
export function saveEnded(run: Run, dir: string): void {
  saveRun(run, dir);
  writeJson(join(dir, FILES.ending), run.ending);
}
