import type { Snapshot } from "../../git/snapshot.ts";
import { InputError } from "../../lib/input/errors.ts";
import { treatmentOf } from "../../suite/arm.ts";
import { editsOf } from "../../suite/edits.ts";
import { noSuite, removedSuites, suiteAt, suiteNamed } from "../../suite/locate.ts";
import type { Suite } from "../../suite/model.ts";
import type { GateCommandOptions } from "../shared/options.ts";
import { branchNamed } from "../shared/origin.ts";
import type { RunContext, Version } from "../shared/run-context.ts";

/** The two commits of a change, and the suite in each. */
export interface SuiteVersions {
  baseSnapshot: Snapshot;
  /** Whose stored baseline is meant. */
  branch?: string;
  baseCommittedAt?: Date;
  /** Unset where the suite is new, or broken at the base. */
  base?: Suite;
  baseError?: InputError;
  head: Version;
  edits: string[];
}

export async function readSuites(context: RunContext<GateCommandOptions>): Promise<SuiteVersions> {
  const { options } = context;
  const [baseSnapshot, headSnapshot, branch, baseCommittedAt] = await Promise.all([
    context.snapshot(options.base),
    context.snapshot(options.head),
    options.branch ?? (context.repository && branchNamed(context.repository, options.base)),
    context.repository?.committedAt(options.base),
  ]);
  return { ...(await suitesOf(context, baseSnapshot, headSnapshot)), branch, baseCommittedAt };
}

async function suitesOf(
  context: RunContext<GateCommandOptions>,
  baseSnapshot: Snapshot,
  headSnapshot: Snapshot,
): Promise<SuiteVersions> {
  const headPath = suiteAt(headSnapshot, context.path);
  if (headPath === undefined) return afterRemoval(context, baseSnapshot, headSnapshot);

  const head = await context.load(headSnapshot, headPath);
  try {
    const base = await baseOf(context, baseSnapshot, head);
    if (base && context.options.baseline === undefined) treatmentOf(base);
    return { baseSnapshot, base, head, edits: base ? editsOf(base, head.suite) : [] };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return { baseSnapshot, baseError: error, head, edits: [] };
  }
}

/** By path, then by name. Failing both, a suite that the change removes is this one, moved and renamed. */
async function baseOf(context: RunContext, snapshot: Snapshot, head: Version): Promise<Suite | undefined> {
  const found = suiteAt(snapshot, context.path) ?? suiteNamed(snapshot, head.suite.name);
  const paths = found === undefined ? removedSuites(snapshot, head.snapshot) : [found];
  const suites = await Promise.all(paths.map(async (path) => (await context.load(snapshot, path)).suite));
  const ids = new Set(head.suite.tasks.map(({ id }) => id));
  const shared = ({ tasks }: Suite): number => tasks.filter(({ id }) => ids.has(id)).length;
  return suites.toSorted((a, b) => shared(b) - shared(a))[0];
}

/** The head has no suite at the path that was asked for. Removing a suite must not bypass the gate. */
async function afterRemoval(
  context: RunContext,
  baseSnapshot: Snapshot,
  headSnapshot: Snapshot,
): Promise<SuiteVersions> {
  const basePath = suiteAt(baseSnapshot, context.path);
  if (basePath === undefined) throw noSuite(headSnapshot, context.path);
  const { suite: base } = await context.load(baseSnapshot, basePath);
  const moved = suiteNamed(headSnapshot, base.name);
  if (moved === undefined) {
    return {
      baseSnapshot,
      base,
      head: { snapshot: headSnapshot, suite: base },
      edits: [`Removes the suite ${basePath}.`],
    };
  }
  const head = await context.load(headSnapshot, moved);
  return { baseSnapshot, base, head, edits: editsOf(base, head.suite) };
}
