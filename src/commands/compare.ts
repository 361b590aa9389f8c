import { resolve } from "node:path";
import { known } from "../lib/collections.ts";
import { InputError } from "../lib/input/errors.ts";
import { commandLine } from "../lib/text/command-line.ts";
import { blankArm } from "../results/importers/assemble.ts";
import { type BaselineArm, compareImportedArms } from "../results/importers/comparison.ts";
import type { ScoreOptions } from "../results/importers/model.ts";
import {
  type ImportedArm,
  type ImportedArmTask,
  armNames,
  selectArm,
  storedTreatment,
} from "../results/importers/select-arm.ts";
import type { Run } from "../results/model.ts";
import { readStored } from "../store/read.ts";
import { detailIn, outBeside, saveDerived, readInput } from "./shared/derived-run.ts";
import { collectGarbageSooner } from "./shared/memory.ts";
import type { CommandContext } from "./shared/options.ts";

export interface CompareOptions extends ScoreOptions {
  /** The baseline's trials and the candidate's; or one file with both; or with `stored`, the candidate's alone. */
  files: [string, string?];
  /** Which system of a file is meant. */
  baseline?: string;
  candidate?: string;
  /** The suite's name, where the files do not give the one that is wanted. */
  name?: string;
  stored?: StoreChoice;
  alpha?: number;
  out: string;
}

interface StoreChoice {
  dir: string;
  branch?: string;
  ancestors?: string[];
}

interface Sides {
  baseline: BaselineArm;
  candidate: ImportedArm;
}

/** The verdict on trials that already exist. */
export async function compareCommand(options: CompareOptions, context: CommandContext): Promise<Run> {
  collectGarbageSooner();
  const { stored, name, alpha } = options;
  const { baseline, candidate } = await (stored ? fromStore(options, stored, context) : fromFiles(options, context));
  // A benchgate run includes its suite's policy. As in a gate, the baseline's policy applies.
  const before = "run" in baseline ? baseline.run : candidate.run;
  const { policy } = before.header;
  const run = compareImportedArms(baseline, candidate, { ...policy, alpha: alpha ?? policy.alpha });
  const suite = { ...run.header.suite, name: name ?? run.header.suite.name };
  const header = { ...run.header, suite, reproduce: commandOf(options) };
  const inputs = known(options.files);
  const out = outBeside(options.out, inputs, "compare", context.cwd);
  return saveDerived({ ...run, header }, out, (trial) =>
    detailIn(trial.arm === "baseline" ? before : candidate.run, trial),
  );
}

async function fromFiles(options: CompareOptions, context: CommandContext): Promise<Sides> {
  const [first, second] = options.files;
  const before = await readInput(first, options, context);
  const after = second === undefined ? before : await readInput(second, options, context);
  const names = second === undefined ? namesInOne(armNames(before), options) : options;
  // Two files that both hold several systems are most often compared on the same one.
  const pick = (run: Run, file: string, side: keyof Sides, other?: string): ImportedArm =>
    selectArm(run, names[side] ?? armNames(run).find((each) => each === other), { file, flag: `--${side}` });
  const baseline = pick(before, first, "baseline", names.candidate);
  const candidate = pick(after, second ?? first, "candidate", names.baseline);
  return { baseline: baseline.name === "baseline" ? orStored(baseline) : baseline, candidate };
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
      ? "this file has only one system. Give a second file, or add --stored to compare it with the stored baseline."
      : `say which two systems to compare, with --baseline and --candidate: ${names.slice(0, 20).join(", ")}`;
  throw new InputError(advice, { file: files[0] });
}

/** A gate runs its base only on suspects, so the stored counts that it began with are its baseline. */
function orStored(side: ImportedArm): BaselineArm {
  const tasks = side.run.header.tasks.flatMap((info): [string, ImportedArmTask][] =>
    info.stored ? [[info.id, { info, summary: info.stored, lost: 0 }]] : [],
  );
  return tasks.length > 0 ? { info: side.info, tasks: new Map(tasks), warnings: [], alerts: [] } : side;
}

async function fromStore(options: CompareOptions, store: StoreChoice, context: CommandContext): Promise<Sides> {
  const [file, second] = options.files;
  if (second !== undefined) throw new InputError("with --stored, give only the candidate's trials.");
  const candidate = selectArm(await readInput(file, options, context), options.candidate, {
    file,
    flag: "--candidate",
  });
  const suite = options.name ?? candidate.run.header.suite.name;
  const treatment = options.baseline ?? storedTreatment(candidate, options.candidate);
  const stored = readStored({ ...store, dir: resolve(context.cwd, store.dir), suite });
  const tasks = new Map<string, ImportedArmTask>();
  for (const info of [...stored.tasks(treatment), ...[...candidate.tasks.values()].map((task) => task.info)]) {
    const summary = stored.of(treatment, info);
    if (summary) tasks.set(info.id, { info, summary, lost: 0 });
  }
  const unstored = `No baseline is stored for \`${treatment}\` of \`${suite}\`. Store the base branch's results first, with a push or \`benchgate import results\`.`;
  const info = blankArm({ treatment, commit: stored.latest?.commit ?? null });
  const alerts = tasks.size === 0 ? [unstored] : stored.alerts;
  return { baseline: { info, tasks, warnings: stored.warnings, alerts }, candidate };
}

function commandOf({ files, stored, baseline, candidate, name, alpha, score, passAt }: CompareOptions): string {
  const flags = { baseline, candidate, name, alpha, score, "pass-at": passAt, branch: stored?.branch };
  return commandLine(["compare", ...known(files)], { stored: stored !== undefined, ...flags });
}
