import { isGuarded } from "../decide/guarded.ts";
import { FIGURES } from "../decide/metrics.ts";
import type { Stored } from "../decide/model.ts";
import { bare } from "../decide/stats/counts.ts";
import { meansOf } from "../decide/summary.ts";
import { known, once } from "../lib/collections.ts";
import { alertsOf } from "./alerts.ts";
import { type AgentKey, GATE_SPAN, type Baseline, type TaskKey, baselineOf, isSameAgent } from "./baseline.ts";
import { readRuns } from "./folder.ts";
import type { StoredRun } from "./format.ts";
import { withKnownModels } from "./known-models.ts";
import type { BranchChoice } from "./layout.ts";

export interface StoreOptions extends BranchChoice {
  dir: string;
  /** The suite's name. */
  suite: string;
  /** Set by a gate, whose baseline must describe its base and not other code. */
  arms?: Arms;
}

interface Arms {
  /** The arms' fingerprints. */
  baseline: string;
  candidate: string;
  baseCommittedAt: Date | undefined;
  /** The baseline's model and release, as far as they are known before a trial. */
  agent?: AgentKey;
}

export interface StoredBaseline {
  of: Baseline["of"];
  /** The tasks of the newest run of this treatment. */
  tasks(treatment: string): TaskKey[];
  /** Tasks that are still broken on the base branch, and slow decay. */
  alerts: string[];
  /** Damaged files, and a baseline that is another branch's. */
  warnings: string[];
  /** The newest run, or null where nothing is stored. */
  latest: { branch: string; commit: string | null; treatment: string; startedAt: string } | null;
}

/** Reads a fixed number of files, however long the history is. Throws only for a store that it must not guess at. */
export function readStored(options: StoreOptions): StoredBaseline {
  const { runs, warnings } = readRuns({ ...options, last: GATE_SPAN.runs });
  const { arms } = options;
  const own = runs.filter((run) => !arms || describesBase(run, arms));
  const baseline = baselineOf(own);
  const others = baselineOf(runs.filter((run) => !own.includes(run) && run.arm.fingerprint !== arms?.candidate));
  const { latest } = baseline;
  if (latest && options.branch !== undefined && latest.branch !== options.branch) {
    warnings.push(`${options.branch} has no stored baseline, so that of ${latest.branch} is used.`);
  }
  const alike = withKnownModels(own).filter(({ arm }) => !arms?.agent || isSameAgent(arm, arms.agent));
  const sameAgent = baselineOf(alike);
  const sameCode = sameCodeAs(arms?.baseline, alike);
  return {
    of(treatment, task) {
      const stored = baseline.of(treatment, task) ?? onlyIfGuarded(others.of(treatment, task));
      if (!stored || !arms) return stored;
      const exact = sameCode(task).of(treatment, task);
      const figures = meansOf(known([exact ?? sameAgent.of(treatment, task)]), FIGURES);
      const guessedModel = exact || arms.agent?.model ? undefined : (sameAgent.latest?.arm.model ?? undefined);
      // Drift can end with no commit, so trials from while it lasted do not describe the base today.
      const today = baseline.broken.get(task.id)?.drift ? undefined : exact;
      return { ...stored, ...figures, guessedModel, onBase: { ...bare(today), breached: today?.breached } };
    },
    tasks: (treatment) =>
      (runs.findLast(({ arm, late }) => !late && arm.treatment === treatment)?.arm.tasks ?? []).map(
        ({ id, fingerprint }) => ({ id, fingerprint }),
      ),
    alerts: alertsOf(baseline),
    warnings,
    latest: latest
      ? { branch: latest.branch, commit: latest.commit, treatment: latest.arm.treatment, startedAt: latest.startedAt }
      : null,
  };
}

/** The runs of this very code, and for one task those of earlier code that its replays could not tell from it. */
function sameCodeAs(fingerprint: string | undefined, runs: readonly StoredRun[]): (task: TaskKey) => Baseline {
  const replayed = runs.map(({ arm }) => new Set(arm.tasks.filter((task) => task.replayed).map(({ id }) => id)));
  const baselines = new Map<string, Baseline>();
  return ({ id }) => {
    const same = new Set<string | null | undefined>([fingerprint]);
    for (let at = runs.length - 1; at > 0; at--) {
      if (same.has(runs[at]!.arm.fingerprint) && replayed[at]!.has(id)) same.add(runs[at - 1]!.arm.fingerprint);
    }
    return once(baselines, [...same].join(), () => baselineOf(runs.filter(({ arm }) => same.has(arm.fingerprint))));
  };
}

/** A later commit or uncommitted work may hold the very break that the gate is asked about. */
function describesBase({ arm, workingTree, committedAt }: StoredRun, arms: Arms): boolean {
  if (arm.fingerprint === arms.baseline) return true;
  const lead = Date.parse(committedAt) - (arms.baseCommittedAt?.getTime() ?? Infinity);
  return !workingTree && (arm.fingerprint === arms.candidate ? lead < 0 : lead <= 0);
}

/** A rate that is too high only costs trials. One that is too low, or a stored breach, would excuse the candidate. */
function onlyIfGuarded(stored: Stored | undefined): Stored | undefined {
  return stored && isGuarded(stored) ? { ...stored, breached: undefined } : undefined;
}

/** Where a run goes when git names no branch: the one that a gate would read. */
export function defaultBranch(dir: string, suite: string): string {
  return readRuns({ dir, suite, last: 1 }).runs[0]?.branch ?? "main";
}
