import { resolve } from "node:path";
import { findRepository } from "../git/repository.ts";
import type { ScoreOptions } from "../results/importers/model.ts";
import { selectArm, storedTreatment } from "../results/importers/select-arm.ts";
import type { Run } from "../results/model.ts";
import { recordTrials, type AcceptOptions } from "../store/record.ts";
import { detailIn, outBeside, saveDerived, readInput } from "./shared/derived-run.ts";
import type { CommandContext } from "./shared/options.ts";
import { originOf } from "./shared/origin.ts";

export interface ImportResultsOptions extends ScoreOptions, AcceptOptions {
  file: string;
  /** The suite's name in the store, where the file does not give the one that is wanted. */
  name?: string;
  /** Which of the file's systems to store. */
  system?: string;
  store: string;
  branch?: string;
  /** The commit that was tested. Without it, the working tree. */
  ref?: string;
  out: string;
}

/** Makes trials that already exist part of the stored baseline, as `record` does with its own. */
export async function importResultsCommand(options: ImportResultsOptions, context: CommandContext): Promise<Run> {
  const { file, system } = options;
  const { cwd, credentials, signal } = context;
  const side = selectArm(await readInput(file, options, context), system, { file, flag: "--system" });
  const origin = await originOf(await findRepository(cwd, { credentials, signal }), options.ref);
  const treatment = storedTreatment(side, system);
  const { header, ending } = side.run;
  const run: Run = {
    header: {
      ...header,
      suite: { ...header.suite, name: options.name ?? header.suite.name },
      arms: { [treatment]: { ...side.info, treatment, commit: origin.commit, workingTree: origin.workingTree } },
      tasks: [...side.tasks.values()].map((task) => task.info),
      previews: [],
    },
    trials: side.trials.map((trial) => ({ ...trial, arm: treatment })),
    ending,
  };
  const dir = resolve(cwd, options.store);
  const recorded = recordTrials(run, { ...options, ...origin, branch: options.branch ?? origin.branch, dir });
  const out = outBeside(options.out, [file], "import", cwd);
  return saveDerived(recorded, out, (trial) => detailIn(side.run, trial));
}
