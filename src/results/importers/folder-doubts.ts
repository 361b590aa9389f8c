import { sum } from "../../decide/stats/sums.ts";
import { named } from "../../decide/words.ts";
import { plural, whole } from "../../lib/text/format.ts";
import type { Imported } from "./model.ts";

/** A folder such as Inspect's `logs` gathers runs of many commits, and the old passes would hide a new failure. */
export function pooledRuns(parts: readonly Imported[]): string[] {
  const firsts = new Map<string, string>();
  const pooled = new Map<string, { id: string }>();
  for (const { runId, trials } of parts) {
    if (runId === undefined) continue;
    for (const { system, task } of trials) {
      const cell = JSON.stringify([system.treatment, task.id]);
      if (!firsts.has(cell)) firsts.set(cell, runId);
      if (firsts.get(cell) !== runId) pooled.set(task.id, task);
    }
  }
  if (pooled.size === 0) return [];
  return [
    `Several runs are pooled for ${named([...pooled.values()])}. If they are of different commits, give one file.`,
  ];
}

/** A job that was killed leaves no file for the trials that it never finished. */
export function missingTrials(parts: readonly Imported[], found: number): string[] {
  const planned = sum(parts.map((part) => part.planned ?? 0));
  return found < planned ? [`The job has results for only ${whole(found)} of its ${plural(planned, "trial")}.`] : [];
}
