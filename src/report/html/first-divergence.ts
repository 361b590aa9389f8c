import { writesFiles } from "../../agents/trajectory/calls.ts";
import type { Call, TranscriptStep } from "./model.ts";

/** Where two trials of a task first did different things. */
export interface Divergence {
  /** Counted in calls, from 1. */
  step: number;
  /** Missing for the trial that had stopped by then. */
  pass: Call | undefined;
  fail: Call | undefined;
  /** The first earlier step where the same call got another result, which is often the cause. */
  otherResult: number | undefined;
}

/** Null where both made the same calls, and the same ones failed. */
export function firstDivergence(passed: TranscriptStep[], failed: TranscriptStep[]): Divergence | null {
  const [left, right] = [callsIn(passed), callsIn(failed)];
  let otherResult: number | undefined;
  for (let index = 0; index < Math.max(left.length, right.length); index++) {
    const [pass, fail] = [left[index], right[index]];
    if (!pass || !fail || actionOf(pass) !== actionOf(fail)) return { step: index + 1, pass, fail, otherResult };
    if (pass.output !== fail.output) otherResult ??= index + 1;
  }
  return null;
}

function callsIn(steps: TranscriptStep[]): Call[] {
  return steps.filter((step) => "tool" in step);
}

function actionOf({ tool, gist, input, error }: Call): string {
  // What is written matters as much as where. Other inputs hold remarks that differ every time.
  const content = writesFiles(tool) ? (input ?? "") : "";
  return JSON.stringify([tool, gist, content, error !== undefined]);
}
