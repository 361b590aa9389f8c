import { join } from "node:path";
import { DEFAULT_TRIALS } from "../../decide/bisect/limits.ts";
import { search } from "../../decide/bisect/search.ts";
import { InputError } from "../../lib/input/errors.ts";
import { suggest } from "../../lib/input/names.ts";
import { commandLine } from "../../lib/text/command-line.ts";
import { plural } from "../../lib/text/format.ts";
import { FILES, writeJson } from "../../results/files.ts";
import type { Suite, Task } from "../../suite/model.ts";
import { withStoredVersions } from "../gate/gate.ts";
import { readGateSetup, withSecretsExplained } from "../gate/setup.ts";
import { Replayer, isReplayable } from "../replay/replayer.ts";
import { headerOf } from "../shared/header.ts";
import { beginRun } from "../shared/open-run.ts";
import type { CommandContext, GateCommandOptions } from "../shared/options.ts";
import { prepareArms, refuseBroken } from "../shared/prepare-arms.ts";
import { withOutputLocked } from "../shared/run-context.ts";
import { RealExperiments } from "./experiments.ts";
import { PartialArms } from "./partial-arms.ts";
import { type Bisection, bisectionOf } from "./result.ts";
import { summaryOf } from "./saved.ts";
import { splitChange } from "./split-change.ts";

export interface BisectOptions extends Omit<GateCommandOptions, "task" | "tag" | "shard" | "merge" | "accept"> {
  task: string;
  maxTrials?: number;
  /** Use no recordings. */
  live?: boolean;
}

/** Which part of this change made the task worse? The suite and both arms are those that the gate would use. */
export function bisectCommand({ task: id, ...options }: BisectOptions, caller: CommandContext): Promise<Bisection> {
  return withOutputLocked(options, caller, async (context) => {
    const setup = await readGateSetup(context);
    if ("noBase" in setup)
      throw new InputError(`There is nothing to bisect. ${setup.noBase.text}\n${setup.noBase.output ?? ""}`.trim());
    const { baseline, candidate } = setup;
    const task = taskNamed(setup.suite, id);
    const suite = { ...setup.suite, tasks: [task] };
    const change = await splitChange(context, setup);
    if (change.parts.length === 0) {
      throw new InputError(
        "There is nothing to bisect: the base and the change have the same treatment, and no relevant file differs. Check --base and --head.",
      );
    }

    const prepared = await prepareArms(withStoredVersions(context, setup), suite, [baseline, candidate]).catch(
      (error: unknown) => {
        throw withSecretsExplained(error, setup);
      },
    );
    refuseBroken(prepared);
    const header = headerOf(context, { kind: "run", suite, arms: [baseline, candidate], prepared, flags: {} });
    const reproduce = commandLine(["bisect", context.path], { ...setup.flags, task: id });
    const run = await beginRun(context, suite, { ...header, reproduce });
    const arms = new PartialArms(change, prepared);
    const mostTrials = options.maxTrials ?? Math.min(DEFAULT_TRIALS, suite.policy.budget.trials ?? Infinity);
    const experiments = new RealExperiments({ task, run, prepared, arms, mostTrials, reporter: context.reporter });

    context.reporter.status(
      `Bisecting ${plural(change.parts.length, "hunk")}, in at most ${plural(mostTrials, "live trial")}`,
    );
    // What the model sees in a holdout task is not to be told.
    if (!options.live && !task.holdout && isReplayable(suite, candidate.treatment, task)) {
      await experiments.useReplay(new Replayer(context, suite, baseline.treatment.name));
    }
    const finding = await search(
      change.parts.map(({ file }) => file),
      experiments,
    );
    const ended = run.end({});
    const { found, places } = bisectionOf(finding, {
      setup,
      task,
      parts: change.parts,
      arms,
      experiments,
      run: ended,
      runner: prepared.runner,
    });
    writeJson(join(context.options.out, FILES.ending), { ...ended.ending, bisection: summaryOf(found, places) });
    return found;
  });
}

function taskNamed({ tasks, path }: Suite, id: string): Task {
  const task = tasks.find((each) => each.id === id);
  if (task) return task;
  throw new InputError(
    `--task: no task "${id}". ${suggest(
      id,
      tasks.map((each) => each.id),
    )}`,
    { file: path },
  );
}
