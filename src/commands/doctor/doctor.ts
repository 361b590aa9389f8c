import { resolve } from "node:path";
import { listTasks } from "../../decide/reasons/text.ts";
import { type Runs, readRuns } from "../../store/folder.ts";
import type { StoredRun, StoredTask } from "../../store/format.ts";
import { treatmentOf } from "../../suite/arm.ts";
import type { Suite } from "../../suite/model.ts";
import { cacheOf } from "../replay/replayer.ts";
import type { CommandContext, TrialOptions } from "../shared/options.ts";
import { withSuite } from "../shared/run-context.ts";
import { leakedAnswers } from "./leaks.ts";
import { type TaskHistory, type Diagnosis, FINDING_KINDS, type DoctorFinding, LEAST_TRIALS } from "./model.ts";
import { overfitting } from "./overfitting.ts";
import { hasEnoughTrials, taskFindings } from "./tasks.ts";
import { unreplayable } from "./unreplayable.ts";
import { unusedOffers } from "./unused.ts";

export type DoctorOptions = Pick<TrialOptions, "suite" | "store" | "branch" | "cache">;

/** Checks the working tree's suite against its history. It runs no trial. */
export function doctorCommand(options: DoctorOptions, context: CommandContext): Promise<Diagnosis> {
  return withSuite(options, context, async ({ suite, snapshot }, run) => {
    const dir = resolve(context.cwd, options.store);
    const runs = readRuns({ dir, suite: suite.name, branch: options.branch, exact: true });
    const varying = await unreplayable(suite.tasks, cacheOf(run, suite, treatmentOf(suite).name));
    return diagnose(suite, snapshot.dir, runs, varying);
  });
}

/** `source` is the folder that the treatment's paths start at. */
export function diagnose(
  suite: Suite,
  source: string,
  { runs: stored, warnings }: Runs,
  ofRecordings: DoctorFinding[] = [],
): Diagnosis {
  const treatment = treatmentOf(suite);
  const runs = stored.filter(({ arm, late }) => arm.treatment === treatment.name && !late);
  const cases = casesOf(suite, runs);
  const unused = unusedOffers(treatment, cases, runs.at(-1)?.arm);
  const gap = overfitting(cases);
  // Holdout tasks that fall behind are the overfitting itself, and fixing them one by one would hide it.
  const behind = new Set(gap.length > 0 ? suite.tasks.filter(({ holdout }) => holdout).map(({ id }) => id) : []);
  const explained = ({ kind, task = "" }: DoctorFinding): boolean =>
    behind.has(task) && ["flaky", "never-passes"].includes(kind);
  const findings = [
    ...leakedAnswers(suite, treatment, source),
    ...gap,
    ...taskFindings(cases).filter((finding) => !explained(finding)),
    ...(unused ?? []),
    ...ofRecordings,
  ];
  const tooFewTrials = cases.filter((each) => !hasEnoughTrials(each)).map(({ task }) => task);
  const notes =
    runs.length === 0
      ? [
          "No run is stored, so the only check was for leaked answers. Run `benchgate record`, or `benchgate store pull --all`.",
        ]
      : [
          tooFewTrials.length > 0 &&
            `Not assessed, with fewer than ${LEAST_TRIALS} stored trials since they last changed: ${listTasks(tooFewTrials)}.`,
          suite.control === undefined &&
            "To find tasks that are too easy, set `gate.control` to a treatment (agent setup) without your skills and tools.",
          unused === undefined && "Could not check for unused skills and tools: some tasks have no stored steps.",
        ];
  return {
    format: 1,
    suite: suite.name,
    branch: runs[0]?.branch ?? null,
    runs: runs.length,
    tasks: suite.tasks.length,
    judged: cases.length - tooFewTrials.length,
    findings: findings.sort((one, other) => FINDING_KINDS.indexOf(one.kind) - FINDING_KINDS.indexOf(other.kind)),
    notes: [...notes.filter((note) => note !== false), ...warnings],
  };
}

function casesOf(suite: Suite, runs: readonly StoredRun[]): TaskHistory[] {
  const cases = new Map(
    suite.tasks.map((task): [string, TaskHistory] => [task.id, { task, entries: [], control: [] }]),
  );
  const caseOf = ({ id, fingerprint }: StoredTask): TaskHistory | undefined =>
    cases.get(id)?.task.fingerprint === fingerprint ? cases.get(id) : undefined;
  for (const run of runs) {
    for (const entry of run.arm.tasks) caseOf(entry)?.entries.push({ run, entry });
    if (!run.control || run.control.treatment !== suite.control) continue;
    for (const entry of run.control.tasks) caseOf(entry)?.control.push(entry);
  }
  return [...cases.values()];
}
