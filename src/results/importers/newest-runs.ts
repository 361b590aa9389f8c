import { listTasks } from "../../decide/reasons/text.ts";
import type { Imported, ImportedTrial } from "./model.ts";

/**
 * A folder such as Inspect's `logs` gathers runs of many commits, whose old passes would hide a new failure. So a task
 * keeps only its newest run, and others that are known to be of the same commit.
 */
export function keepNewestRuns(parts: Imported[]): Imported[] {
  if (new Set(parts.flatMap(({ runId }) => runId ?? [])).size < 2) return parts;
  const cellOf = ({ system, task }: ImportedTrial): string => JSON.stringify([system.treatment, task.id]);
  const newest = new Map<string, Imported>();
  const timeOf = ({ startedAt = "" }: Imported): number => Date.parse(startedAt);
  for (const part of parts.toSorted((a, b) => timeOf(a) - timeOf(b) || 0)) {
    if (part.runId !== undefined) for (const trial of part.trials) newest.set(cellOf(trial), part);
  }
  const outdated = new Map<string, { id: string }>();
  const kept = parts.map((part) => ({
    ...part,
    trials: part.trials.filter((trial) => {
      const { runId, commit } = newest.get(cellOf(trial)) ?? part;
      if (part.runId === undefined || part.runId === runId || (commit !== undefined && commit === part.commit))
        return true;
      outdated.set(trial.task.id, trial.task);
      return false;
    }),
  }));
  if (outdated.size === 0) return parts;
  const warning = `Only the newest run counts for ${listTasks([...outdated.values()])}, since older ones may have tested different code.`;
  return kept.map((part) => ({ ...part, warnings: [...part.warnings, warning] }));
}
