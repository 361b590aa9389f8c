import { resolve } from "node:path";
import { quote } from "shlex";
import type { Policy } from "../decide/policy.ts";
import { armOf } from "../importers/assemble.ts";
import { type Baseline, compareSides } from "../importers/comparison.ts";
import type { ScoreOptions } from "../importers/model.ts";
import { type Side, type SideTask, armNames, sideOf, storedTreatment } from "../importers/side.ts";
import { InputError } from "../input/errors.ts";
import type { Run } from "../output/model.ts";
import { readStored } from "../store/read.ts";
import { outBeside, publishDerived, readInput } from "./derived.ts";
import type { JobContext } from "./options.ts";

export interface CompareOptions extends ScoreOptions {
  /** The baseline's trials and the candidate's; or one file with both; or with `stored`, the candidate's alone. */
  files: [string, string?];
  /** Which system of a file is meant. */
  baseline?: string;
  candidate?: string;
  /** The suite's name, where the files do not give the one that is wanted. */
  name?: string;
  stored?: { dir: string; branch?: string; ancestors?: string[] };
  alpha?: number;
  out: string;
}

/** The verdict on trials that already exist. */
export async function compareJob(options: CompareOptions, context: JobContext): Promise<Run> {
  const run = options.stored
    ? await againstStore(options, options.stored, context)
    : await againstFile(options, context);
  run.header.suite = { ...run.header.suite, name: options.name ?? run.header.suite.name };
  run.header.reproduce = commandOf(options);
  const inputs = options.files.filter((file) => file !== undefined);
  return publishDerived(run, outBeside(options.out, inputs, "compare", context.cwd));
}

async function againstFile(options: CompareOptions, context: JobContext): Promise<Run> {
  const [first, second] = options.files;
  const before = await readInput(first, options, context);
  const after = second === undefined ? before : await readInput(second, options, context);
  const names = second === undefined ? namesInOne(armNames(before), options) : options;
  // Two files that both hold several systems are most often compared on the same one.
  const shared = (run: Run, name?: string): string | undefined => armNames(run).find((each) => each === name);
  const baseline = sideOf(before, names.baseline ?? shared(before, names.candidate), {
    file: first,
    flag: "--baseline",
  });
  const candidate = sideOf(after, names.candidate ?? shared(after, names.baseline), {
    file: second ?? first,
    flag: "--candidate",
  });
  return compareSides(
    baseline.name === "baseline" ? orStored(baseline) : baseline,
    candidate,
    policyOf(baseline, options),
  );
}

/** A gate runs its base only on suspects, so the stored counts that it began with are its baseline. */
function orStored(side: Side): Baseline {
  const tasks = side.run.header.tasks.flatMap((info): [string, SideTask][] =>
    info.stored ? [[info.id, { info, summary: info.stored, lost: 0 }]] : [],
  );
  return tasks.length > 0 ? { info: side.info, tasks: new Map(tasks) } : side;
}

/** Which way round two systems go is never guessed: the wrong way would pass a regression. */
function namesInOne(
  names: string[],
  { baseline, candidate, files }: CompareOptions,
): { baseline: string; candidate: string } {
  const other = (name?: string): string | undefined =>
    names.length === 2 && name !== undefined ? names.find((each) => each !== name) : undefined;
  const from = baseline ?? other(candidate) ?? names.find((name) => name === "baseline");
  const to = candidate ?? other(from) ?? names.find((name) => name === "candidate");
  if (from !== undefined && to !== undefined) return { baseline: from, candidate: to };
  const advice =
    names.length === 1
      ? "this holds one system. Give a second file, or add --stored to compare it with the stored baseline."
      : `say which two systems to compare, with --baseline and --candidate: ${names.slice(0, 20).join(", ")}`;
  throw new InputError(advice, { file: files[0] });
}

async function againstStore(
  options: CompareOptions,
  store: NonNullable<CompareOptions["stored"]>,
  context: JobContext,
): Promise<Run> {
  const [file, second] = options.files;
  if (second !== undefined) throw new InputError("with --stored, give only the candidate's trials.");
  const candidate = sideOf(await readInput(file, options, context), options.candidate, { file, flag: "--candidate" });
  const suite = options.name ?? candidate.run.header.suite.name;
  const treatment = options.baseline ?? storedTreatment(candidate, options.candidate);
  const stored = readStored({ ...store, dir: resolve(context.cwd, store.dir), suite });
  const tasks = new Map<string, SideTask>();
  for (const info of [...stored.tasks(treatment), ...[...candidate.tasks.values()].map((task) => task.info)]) {
    const summary = stored.of(treatment, info);
    if (summary) tasks.set(info.id, { info, summary, lost: 0 });
  }
  const baseline: Baseline = { info: armOf({ treatment, commit: stored.latest?.commit ?? null }), tasks };
  const run = compareSides(baseline, candidate, policyOf(candidate, options));
  run.header.alerts = stored.alerts;
  run.header.warnings.push(...stored.warnings);
  const unstored = run.ending.decision?.reasons.find((reason) => reason.kind === "base");
  if (unstored && tasks.size === 0) {
    unstored.text = `No baseline is stored for ${suite}. Record the base branch's results first, with \`benchgate import results\` or a push.`;
  }
  return run;
}

/** A run of benchgate's brings its suite's policy. Other files have the default one. */
function policyOf({ run }: Side, { alpha }: CompareOptions): Policy {
  return { ...run.header.policy, alpha: alpha ?? run.header.policy.alpha };
}

function commandOf({ files, stored, baseline, candidate, name, alpha, score, passAt }: CompareOptions): string {
  const flags = Object.entries({ baseline, candidate, name, alpha, score, "pass-at": passAt, branch: stored?.branch });
  const words = [
    ...files.filter((file) => file !== undefined),
    ...(stored ? ["--stored"] : []),
    ...flags.flatMap(([flag, value]) => (value === undefined ? [] : [`--${flag}`, String(value)])),
  ];
  return `benchgate compare ${words.map(quote).join(" ")}`;
}
