import { certify } from "../decide/certify.ts";
import { InputError } from "../lib/input/errors.ts";
import type { Run } from "../results/model.ts";
import { runFixed } from "../scheduler/run-fixed.ts";
import { type Arm, armOf, treatmentOf } from "../suite/arm.ts";
import { suiteAt, suiteNamed } from "../suite/locate.ts";
import type { Suite } from "../suite/model.ts";
import { type Selection, refuseEmptySelection, selectTasks } from "../suite/select.ts";
import { runUnderLoad } from "./load.ts";
import { headerOf } from "./shared/header.ts";
import { beginRun } from "./shared/open-run.ts";
import type { CommandContext, TrialOptions } from "./shared/options.ts";
import { refuseBroken, prepareArms } from "./shared/prepare-arms.ts";
import { type RunContext, withOutputLocked } from "./shared/run-context.ts";

export interface RunOptions extends TrialOptions, Selection {
  treatment?: string[];
  ref?: string[];
  trials?: number;
  certify?: boolean;
  load?: number[];
}

/** Runs treatments or versions side by side, the same number of trials for each. */
export function runCommand(options: RunOptions, caller: CommandContext): Promise<Run> {
  return withOutputLocked(options, caller, async (context) => {
    const refs = [...new Set(options.ref)];
    const whole = await tasksFrom(context, refs);
    refuseEmptySelection(whole, options);
    const suite = selectTasks(whole, options);
    const names = treatmentsOf(suite, options);
    const arms = (
      await Promise.all((refs.length > 0 ? refs : [undefined]).map((ref) => armsAt(context, suite, ref, names)))
    ).flat();
    if (options.load && arms.length > 1) {
      throw new InputError("--load runs against one instance. Choose one --treatment and at most one --ref.");
    }
    const prepared = await prepareArms(context, suite, arms);
    refuseBroken(prepared);

    const trials = options.trials ?? suite.policy.trials;
    const flags = {
      treatment: names,
      ref: refs,
      trials,
      certify: options.certify,
      task: options.task,
      tag: options.tag,
    };
    if (options.load) {
      const plan = { concurrencies: options.load, trials, flags: { ...flags, load: options.load.join(",") } };
      return runUnderLoad(context, suite, prepared, plan);
    }
    const run = await beginRun(context, suite, headerOf(context, { kind: "run", suite, arms, prepared, flags }));
    const { tasks, policy } = run.header;
    const armNames = arms.map(({ name }) => name);
    const { undone } = await runFixed({
      ...run.on(prepared),
      tasks,
      arms: armNames,
      trials,
      phase: "run",
      budget: policy.budget,
    });
    const certificates = options.certify
      ? armNames.flatMap((arm) => certify(tasks, run.entries(), arm, policy))
      : undefined;
    return run.end({ undone, certificates });
  });
}

/** Every arm gets the same tasks: those of the first ref that has the suite, or else the working tree's. */
async function tasksFrom(context: RunContext, refs: string[]): Promise<Suite> {
  for (const ref of refs) {
    if (suiteAt(await context.snapshot(ref), context.path) !== undefined) return (await context.versionAt(ref)).suite;
  }
  return (await context.versionAt()).suite;
}

function treatmentsOf(suite: Suite, options: RunOptions): string[] {
  if (options.certify && suite.policy.floors.length === 0) {
    throw new InputError("there is nothing to certify. Add `gate: { floors: [{ passRate: 0.8 }] }`.", {
      file: suite.path,
    });
  }
  if (options.treatment) return [...new Set(options.treatment)];
  // Versions and floors are about the gated treatment; a control is meant to do worse.
  const onlyGated =
    (options.certify || options.load || (options.ref?.length ?? 0) > 1) && suite.treatment !== undefined;
  return onlyGated ? [suite.treatment!] : Object.keys(suite.treatments);
}

/** A ref's treatments are its own. One that predates the suite, or a treatment, borrows it. */
async function armsAt(context: RunContext, suite: Suite, ref: string | undefined, names: string[]): Promise<Arm[]> {
  const snapshot = await context.snapshot(ref);
  const path = suiteAt(snapshot, context.path) ?? suiteNamed(snapshot, suite.name);
  const own = path === undefined ? suite : (await context.load(snapshot, path)).suite;
  return names.map((name) => {
    const treatment = treatmentOf(Object.hasOwn(own.treatments, name) ? own : suite, name);
    return armOf(ref === undefined ? name : `${name}@${ref}`, treatment, snapshot, [
      ...suite.withheld,
      ...own.withheld,
    ]);
  });
}
