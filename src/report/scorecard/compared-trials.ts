import { breachText } from "../../decide/critical-checks.ts";
import type { Stored } from "../../decide/model.ts";
import { bare } from "../../decide/stats/counts.ts";
import { UNNAMED } from "../../decide/summary.ts";
import type { Certificate, Run, TrialRecord } from "../../results/model.ts";

const IN_NEW_LIBRARY: Record<string, string> = { preview: "candidate", "preview-baseline": "baseline" };

/** The run as its scorecard shows it: each task by the trials that decided it, and by no figure of another model. */
export function asCompared(run: Run): Run {
  const { header, trials, ending } = run;
  if (header.kind !== "gate") return run;
  const broken = new Set(ending.decision?.reasons.filter(({ kind }) => kind === "library").map(({ task }) => task));
  const moved = (trial: TrialRecord): TrialRecord => {
    if (!broken.has(trial.task)) return trial;
    const arm = IN_NEW_LIBRARY[trial.arm];
    // Both comparisons number their trials from 0.
    if (arm) return { ...trial, arm, index: trial.index + (arm === "baseline" ? trials.length : 0) };
    return trial.arm === "candidate" ? { ...trial, arm: "candidate in the old library" } : trial;
  };
  const models = new Set(trials.flatMap(({ arm, model }) => (arm === "candidate" && model) || []));
  const comparable = (stored: Stored | undefined): Stored | undefined =>
    stored?.guessedModel && models.size > 0 && !models.has(stored.guessedModel) ? bare(stored) : stored;
  return {
    ...run,
    header: {
      ...header,
      tasks: header.tasks.map((task) => ({ ...task, stored: comparable(task.stored) })),
      previews: header.previews.filter(({ id }) => !broken.has(id)),
    },
    trials: trials.map(moved),
  };
}

/** With the names of holdout tasks' checks left out. */
export function openCertificates(certificates: Certificate[], holdouts: Set<string>): Certificate[] {
  return certificates.map((certificate) => ({
    ...certificate,
    breaches: certificate.breaches?.map(({ task, check }) => ({ task, check: holdouts.has(task) ? UNNAMED : check })),
  }));
}

export function breachAlerts(certificates: Certificate[]): string[] {
  const breaches = certificates.flatMap(({ breaches: each = [] }) => each);
  return [...new Set(breaches.map(({ task, check }) => `${breachText(task, check)}, so no floor is certified.`))];
}
