import { attemptsOf } from "../decide/attempts.ts";
import type { Reason, Stop } from "../decide/model.ts";
import { recordPlanner } from "../decide/plans/record.ts";
import { seedOf } from "../lib/input/hash.ts";
import { suggest } from "../lib/input/names.ts";
import type { Header, Run } from "../results/model.ts";
import { runPlan } from "../scheduler/run-plan.ts";
import { recordPlanOf } from "../store/advance.ts";
import { agentVersionsOf } from "../store/agent-versions.ts";
import { accepts, baselineOf } from "../store/baseline.ts";
import { checkWritable } from "../store/folder.ts";
import { positionOf } from "../store/position.ts";
import { defaultBranch } from "../store/read.ts";
import { type AcceptOptions, acceptanceOf, readRecent, storeRun } from "../store/record.ts";
import { armOf, treatmentOf } from "../suite/arm.ts";
import { replayRecord } from "./replay/record.ts";
import { headerOf } from "./shared/header.ts";
import { withMissingPrograms } from "./shared/missing-programs.ts";
import { beginRun } from "./shared/open-run.ts";
import type { CommandContext, TrialOptions } from "./shared/options.ts";
import { originOf } from "./shared/origin.ts";
import { refuseOthersHistory } from "./shared/own-history.ts";
import { type PreparedArms, refuseBroken, prepareArms } from "./shared/prepare-arms.ts";
import { withOutputLocked } from "./shared/run-context.ts";

export interface RecordOptions extends TrialOptions, AcceptOptions {
  /** Without it, the working tree is recorded. */
  ref?: string;
  /** Every task gets a live trial, even if it replays unchanged, to watch for drift. */
  live?: boolean;
  /** A CLI with no `version` keeps to the stored baseline's, so that a merge is not measured with a new release. */
  keepAgentVersion?: boolean;
}

/** Brings the stored baseline up to date, as cheaply as its trials allow, and says which guarded tasks are broken. */
export function recordCommand(options: RecordOptions, caller: CommandContext): Promise<Run> {
  return withOutputLocked(options, caller, async (context) => {
    const { store } = context.options;
    const { suite, snapshot } = await context.versionAt(options.ref);
    const origin = await originOf(context.repository, options.ref);
    const branch = options.branch ?? origin.branch ?? defaultBranch(store, suite.name);
    const history = readRecent(store, suite.name, branch);
    refuseOthersHistory({ suite, snapshot }, history.runs.at(-1));
    checkWritable(store);

    const arm = treatmentOf(suite).name;
    const names = [...new Set([arm, suite.control ?? arm])];
    const arms = names.map((name) => armOf(name, treatmentOf(suite, name), snapshot, suite.withheld));
    const storedVersions = options.keepAgentVersion ? agentVersionsOf(history.runs) : undefined;
    const prepared = await prepareArms({ ...context, storedVersions }, suite, arms);
    const remarks = dropBrokenControl(prepared, names[1]);
    refuseBroken(prepared);
    const control = remarks.length > 0 ? undefined : names[1];

    const flags = { ref: origin.workingTree ? undefined : origin.commit, branch };
    const fresh = headerOf(context, { kind: "record", suite, arms, prepared, flags });
    const baseline = baselineOf(history.runs);
    const uncommitted =
      origin.workingTree && origin.commit !== null
        ? [
            "This run includes uncommitted changes, so a gate uses it only if its base has the same content. Add `--ref HEAD` to record the commit.",
          ]
        : [];
    const run = await beginRun(context, suite, {
      ...fresh,
      tasks: fresh.tasks.map((task) => ({
        ...task,
        stored: baseline.of(arm, task),
        storedControl: control === undefined ? undefined : baseline.of(control, task),
      })),
      warnings: [...fresh.warnings, ...history.warnings, ...unknownTasks(options, fresh), ...uncommitted],
    });

    const { header } = run;
    const position = positionOf(header, { ...origin, branch }, history.runs);
    const assignment = { header, arm, control, accepted: acceptanceOf(options, header.tasks) };
    const logged = run.entries().length;
    const started = performance.now();
    const accepted = (task: string): boolean => accepts(assignment.accepted, task);
    const replay = await replayRecord(context, run, prepared.ready.get(arm)!, {
      position,
      live: options.live ?? false,
      accepted,
    });
    const plan = recordPlanOf(position, assignment);
    const undone = await runPlan(recordPlanner({ ...plan, tasks: plan.tasks.map(replay.plan) }), {
      ...run.on(prepared),
      tasks: header.tasks,
      budget: run.budget(),
      // An unchanged repository must not get the same seeds every night.
      seed: seedOf(header.key, position.earlier.at(-1)?.id ?? ""),
    });

    const entries = run.entries();
    const stop = entries.slice(logged).find((entry): entry is Stop => "stop" in entry)?.stop;
    const trials = attemptsOf(entries);
    const seconds = Math.round(performance.now() - started) / 1000;
    const decision = storeRun(store, position, { ...assignment, trials, seconds, undone, stop });
    await replay.keep();
    return run.end({
      decision: withMissingPrograms({ ...decision, reasons: [...decision.reasons, ...remarks] }, trials),
      undone: undone.length,
    });
  });
}

/** The control never decides, so its failure must not keep the baseline from being recorded. */
function dropBrokenControl({ broken }: PreparedArms, control: string | undefined): Reason[] {
  const trouble = control === undefined ? undefined : broken.get(control);
  if (control === undefined || !trouble) return [];
  broken.delete(control);
  return [
    { kind: "control", verdict: "pass", text: `The control did not run. ${trouble.problem}`, output: trouble.output },
  ];
}

/** Not an error: a merge may accept a task's regression and the next one remove the task. */
function unknownTasks({ accept = [] }: AcceptOptions, { tasks }: Header): string[] {
  const ids = tasks.map(({ id }) => id);
  return accept
    .filter((id) => !ids.includes(id))
    .map((id) => `There is no task "${id}" to accept. ${suggest(id, ids)}`);
}
