import { certify } from "../decide/certify.ts";
import { InputError } from "../lib/input/errors.ts";
import type { Published } from "../report/publish.ts";
import { runFixed } from "../scheduler/run-fixed.ts";
import { type Arm, armOf, treatmentOf } from "../suite/arm.ts";
import { suiteAt, suiteNamed } from "../suite/locate.ts";
import type { Suite } from "../suite/model.ts";
import { headerOf } from "./shared/header.ts";
import { beginRun } from "./shared/open-run.ts";
import type { JobContext, TrialOptions } from "./shared/options.ts";
import { type Session, withSession } from "./shared/session.ts";
import { refuseBroken, stageArms } from "./shared/stage.ts";

export interface RunOptions extends TrialOptions {
  treatment?: string[];
  ref?: string[];
  trials?: number;
  certify?: boolean;
}

/** Runs treatments or versions side by side, the same number of trials for each. */
export function runJob(options: RunOptions, context: JobContext): Promise<Published> {
  return withSession(options, context, async (session) => {
    const refs = [...new Set(options.ref)];
    const suite = await tasksFrom(session, refs);
    const names = treatmentsOf(suite, options);
    const arms = (
      await Promise.all((refs.length > 0 ? refs : [undefined]).map((ref) => armsAt(session, suite, ref, names)))
    ).flat();
    const stage = await stageArms(session, suite, arms);
    refuseBroken(stage);

    const trials = options.trials ?? suite.policy.trials;
    const flags = { treatment: names, ref: refs, trials, certify: options.certify };
    const running = await beginRun(session, suite, headerOf(session, { kind: "run", suite, arms, stage, flags }));
    const { tasks, policy } = running.header;
    const armNames = arms.map(({ name }) => name);
    const { undone } = await runFixed({
      ...running.on(stage),
      tasks,
      arms: armNames,
      trials,
      phase: "run",
      budget: policy.budget,
    });
    const certificates = options.certify
      ? armNames.flatMap((arm) => certify(tasks, running.entries(), arm, policy))
      : undefined;
    return running.end({ undone, certificates });
  });
}

/** Every arm gets the same tasks: those of the first ref that has the suite, or else the working tree's. */
async function tasksFrom(session: Session, refs: string[]): Promise<Suite> {
  for (const ref of refs) {
    if (suiteAt(await session.snapshot(ref), session.path) !== undefined) return (await session.versionAt(ref)).suite;
  }
  return (await session.versionAt()).suite;
}

function treatmentsOf(suite: Suite, options: RunOptions): string[] {
  if (options.certify && suite.policy.floors.length === 0) {
    throw new InputError("there is nothing to certify. Add `gate: { floors: [{ passRate: 0.8 }] }`.", {
      file: suite.path,
    });
  }
  if (options.treatment) return [...new Set(options.treatment)];
  // Versions and floors are about the gated treatment; a control is meant to do worse.
  const onlyGated = (options.certify || (options.ref?.length ?? 0) > 1) && suite.treatment !== undefined;
  return onlyGated ? [suite.treatment!] : Object.keys(suite.treatments);
}

/** A ref's treatments are its own. One that predates the suite, or a treatment, borrows it. */
async function armsAt(session: Session, suite: Suite, ref: string | undefined, names: string[]): Promise<Arm[]> {
  const snapshot = await session.snapshot(ref);
  const path = suiteAt(snapshot, session.path) ?? suiteNamed(snapshot, suite.name);
  const own = path === undefined ? suite : (await session.load(snapshot, path)).suite;
  return names.map((name) => {
    const treatment = treatmentOf(Object.hasOwn(own.treatments, name) ? own : suite, name);
    return armOf(ref === undefined ? name : `${name}@${ref}`, treatment, snapshot, [
      ...suite.withheld,
      ...own.withheld,
    ]);
  });
}
