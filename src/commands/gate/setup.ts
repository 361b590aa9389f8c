import type { Reason } from "../../decide/model.ts";
import { InputError } from "../../lib/input/errors.ts";
import type { Flags } from "../../lib/text/command-line.ts";
import type { ChangeSummary } from "../../results/model.ts";
import { type Arm, armOf, changedFiles, idlePaths, treatmentOf } from "../../suite/arm.ts";
import { newAndEdited } from "../../suite/edits.ts";
import type { Suite, Treatment } from "../../suite/model.ts";
import { pathsInCommands } from "../../suite/named-paths.ts";
import { refuseEmptySelection, selectTasks } from "../../suite/select.ts";
import { fetchChangedContent } from "../shared/missing-content.ts";
import type { GateCommandOptions } from "../shared/options.ts";
import type { RunContext } from "../shared/run-context.ts";
import { mayWithhold, withTrustedKeys } from "./head-trust.ts";
import { type NewStart, newStartOf } from "./new-start.ts";
import { type SuiteVersions, readSuites } from "./read-suites.ts";
import { NEW_SUITE, brokenBase } from "./reasons.ts";

/** The part of a gate's set-up that needs no base. */
export interface HeadSetup {
  /** As much of the head's suite as may run before it is merged. */
  headSuite: Suite;
  /** The candidate as the head's own tasks must see it. Usually the very same arm. */
  headArm: Arm;
  change: ChangeSummary | null;
  warnings: string[];
  /** For the command that reproduces the run. */
  flags: Flags;
}

/** What a gate compares, and by which rules. */
export interface GateSetup extends HeadSetup, NewStart, Pick<SuiteVersions, "branch" | "baseCommittedAt"> {
  /** Its tasks, library, judge and policy decide. */
  suite: Suite;
  baseline: Arm;
  candidate: Arm;
  control?: Arm;
  /** The head's suite, cut down to the tasks that it adds or edits. */
  preview?: Suite;
  change: ChangeSummary;
  /** Secrets that only the head names, and that the candidate therefore lacks. */
  refusedSecrets: string[];
  /** All that the head's own treatment names. */
  headSecrets: string[];
}

const SHORT_HASH = 10;

/** Reads the suite at both commits. Where the base has none that loads, `noBase` says so. */
export async function readGateSetup(
  context: RunContext<GateCommandOptions>,
): Promise<GateSetup | (HeadSetup & { noBase: Reason })> {
  const { options } = context;
  const versions = withSelection(await readSuites(context), options);
  const { base, head, baseError } = versions;
  const suite = options.suiteFrom === "head" ? head.suite : base;
  if (suite) return withChangedContent(() => setupOf(suite, versions, options));
  return {
    noBase: baseError ? brokenBase("The base's suite does not load.", baseError.message) : NEW_SUITE,
    headSuite: head.suite,
    headArm: armOf("candidate", treatmentOf(head.suite, options.candidate), head.snapshot, head.suite.withheld),
    change: null,
    warnings: [],
    flags: flagsOf(options, versions),
  };
}

function withSelection(versions: SuiteVersions, options: GateCommandOptions): SuiteVersions {
  const { base, head } = versions;
  refuseEmptySelection(options.suiteFrom === "head" || !base ? head.suite : base, options);
  return {
    ...versions,
    base: base && selectTasks(base, options),
    head: { ...head, suite: selectTasks(head.suite, options) },
  };
}

/** A change to a submodule or a Git LFS file is only tested where both arms have its content. */
async function withChangedContent(makeSetup: () => GateSetup): Promise<GateSetup | (HeadSetup & { noBase: Reason })> {
  const first = makeSetup();
  const head = await fetchChangedContent(first.candidate, first.baseline);
  if (head.problem) {
    throw new InputError(
      `The change cannot be tested. ${head.problem} If agents do not need it, add it to \`ignore\` first.`,
    );
  }
  const base = await fetchChangedContent(first.baseline, first.candidate);
  const setup = head.changed || base.changed ? makeSetup() : first;
  return base.problem ? { ...setup, noBase: brokenBase(base.problem) } : setup;
}

function setupOf(suite: Suite, versions: SuiteVersions, options: GateCommandOptions): GateSetup {
  const { base, baseSnapshot, head, edits, branch, baseCommittedAt } = versions;
  const fromHead = options.suiteFrom === "head";
  const baselineName = options.baseline ?? treatmentOf(suite).name;
  const candidateName = options.candidate ?? suite.treatment ?? baselineName;
  const before = treatmentOf(base && (has(base, baselineName) || !fromHead) ? base : suite, baselineName);
  // A change may rename the gated treatment, but one that keeps it cannot point the gate at another.
  const after = treatmentOf(head.suite, has(head.suite, candidateName) ? candidateName : options.candidate);
  const warnings = new Set(
    fromHead && edits.length > 0 ? [`The change sets its own tasks and policy. ${edits.slice(0, 10).join(" ")}`] : [],
  );
  const ruled = (treatment: Treatment): Treatment => {
    const { secrets, paths, ignore } = has(suite, treatment.name) ? suite.treatments[treatment.name]! : before;
    const idle = idlePaths({ ...treatment, paths }, [baseSnapshot, head.snapshot]);
    const blind = idle.length > 0 && idle.length === paths?.filter((pattern) => !pattern.startsWith("!")).length;
    for (const pattern of idle)
      warnings.add(`\`${pattern}\` in \`paths\` matches no file${blind ? ", so every file counts" : ""}.`);
    return { ...treatment, secrets, paths: blind ? undefined : paths, ignore };
  };

  const withheld = [...(base?.withheld ?? []), ...suite.withheld];
  const added = head.suite.withheld.filter((path) => !withheld.includes(path));
  const granted = added.filter(mayWithhold(baseSnapshot, suite, head.suite));
  const armsWith = (also: string[]): [Arm, Arm] => [
    armOf("baseline", ruled(before), baseSnapshot, withheld, also),
    armOf("candidate", ruled(after), head.snapshot, [...withheld, ...granted], also),
  ];
  const [baseline, candidate] = withNamedFiles(armsWith, suite);
  const headArm =
    granted.length === added.length
      ? candidate
      : armOf("candidate", ruled(after), head.snapshot, [...withheld, ...added]);
  const headSuite = withTrustedKeys(suite, head.suite, candidate.treatment.secrets);
  if (headSuite.tasks.length < head.suite.tasks.length) {
    warnings.add(
      "The change's judge would send a key where the base's does not, so it grades nothing until it is merged.",
    );
  }
  // The head's own tasks run anyway, unless the gate is skipped.
  const edited = newAndEdited(base && baseline.fingerprint === candidate.fingerprint ? base : suite, headSuite);
  const refused = after.secrets.filter((name) => !candidate.treatment.secrets.includes(name));
  const controlled = suite.control !== undefined && suite.control !== baselineName;
  return {
    suite,
    baseline,
    candidate,
    headArm,
    headSuite,
    control: controlled ? armOf("control", treatmentOf(suite, suite.control), baseSnapshot, withheld) : undefined,
    preview: edited.length > 0 ? { ...headSuite, tasks: edited, run: suite.run, policy: suite.policy } : undefined,
    change: { ...changedFiles(baseline, candidate), edits: fromHead ? [] : edits },
    warnings: [...warnings],
    refusedSecrets: refused,
    headSecrets: after.secrets,
    ...newStartOf(suite, head.suite),
    flags: flagsOf(options, versions),
    branch,
    baseCommittedAt,
  };
}

/** Files that commands name count only where the change edits one, so that the arms otherwise match what is stored. */
function withNamedFiles(armsWith: (also: string[]) => [Arm, Arm], { tasks }: Suite): [Arm, Arm] {
  const arms = armsWith([]);
  const { ignored } = changedFiles(...arms);
  if (ignored.length === 0) return arms;
  const isFile = (path: string): boolean => arms.some(({ snapshot }) => snapshot.files.has(path));
  const wider = armsWith(
    pathsInCommands(
      arms.map(({ treatment }) => treatment),
      tasks,
      isFile,
    ),
  );
  return changedFiles(...wider).ignored.length < ignored.length ? wider : arms;
}

/** A candidate that lacks a secret fails in words that tell its author to do what they have already done. */
export function withSecretsExplained(error: unknown, { refusedSecrets }: GateSetup): unknown {
  if (error instanceof InputError && refusedSecrets.length > 0) {
    error.message += `\nThe names in \`secrets\` come from the base commit, which lacks ${refusedSecrets.join(", ")}. Merge that addition first, or pass --suite-from head.`;
  }
  return error;
}

function has(suite: Suite, name: string): boolean {
  return Object.hasOwn(suite.treatments, name);
}

function flagsOf(options: GateCommandOptions, { baseSnapshot, head }: SuiteVersions): Flags {
  const { commit } = head.snapshot;
  return {
    base: baseSnapshot.commit?.slice(0, SHORT_HASH),
    // A commit that was named in full may be a test merge, which only its full name can fetch.
    head: commit === options.head ? commit : commit?.slice(0, SHORT_HASH),
    baseline: options.baseline,
    candidate: options.candidate,
    task: options.task,
    tag: options.tag,
    accept: options.accept,
    "suite-from": options.suiteFrom === "head" ? "head" : undefined,
  };
}
