import pMap from "p-map";
import { type Grade, grade } from "../../grading/grade.ts";
import { needsWorkspace } from "../../grading/schema.ts";
import { InputError } from "../../lib/input/errors.ts";
import { terminalText } from "../../lib/text/escape.ts";
import { plural } from "../../lib/text/format.ts";
import { armOf } from "../../suite/arm.ts";
import type { Task } from "../../suite/model.ts";
import { secretsOf } from "../../suite/secrets.ts";
import type { StartedEnvironment } from "../../trial/environment/start.ts";
import { idleEvidence } from "../../trial/evidence.ts";
import type { BuiltArm } from "../../trial/model.ts";
import { buildArm } from "../../trial/prepare-arm.ts";
import { redactedError } from "../../trial/runner.ts";
import { NotStarted } from "../../trial/services.ts";
import { startForTask, listens } from "../../trial/task-environment.ts";
import { EXIT } from "../shared/exit.ts";
import type { CommandContext } from "../shared/options.ts";
import { openRunner } from "../shared/prepare-arms.ts";
import { type SuiteOptions, withSuite } from "../shared/run-context.ts";

const LINES_SHOWN = 8;

export interface Proof {
  /** Tasks that an agent passes by doing nothing. */
  passesIdle: string[];
  /** Each check that a task's own `solution` does not keep. */
  solutionFails: { task: string; check: string; output: string }[];
  /** Tasks where a check gave no verdict, so that nothing was shown either way. */
  unsure: { task: string; cause: string }[];
  /** How many tasks have none of those. */
  proven: number;
  /** How many of the proven have a `solution`, and so are shown to be passable too. */
  solved: number;
}

/** Tests the rubrics, with no agent: doing nothing must fail each task, and its `solution` must pass. */
export function prove(options: SuiteOptions, caller: CommandContext): Promise<Proof> {
  return withSuite(options, caller, async ({ suite, snapshot }, context) => {
    const treatments = Object.values(suite.treatments);
    const treatment = treatments.find(({ name }) => name === suite.treatment) ?? treatments[0]!;
    const runner = await openRunner(context, suite, secretsOf(suite, treatments));
    try {
      const arm = await buildArm(runner, armOf(treatment.name, treatment, snapshot, suite.withheld));
      if (!arm.ready) throw new InputError(`${arm.problem}\n${arm.output}`.trim());
      // A task that `perturb` derived has its original's rubric.
      const tasks = suite.tasks.filter(({ derivedFrom }) => derivedFrom === undefined);
      context.reporter.status(`Testing the rubrics of ${plural(tasks.length, "task")}`);
      const { concurrency } = suite.run;
      // Every task is waited for, so that no check outlives the job.
      const proofs = await pMap(tasks, (task) => proveTask(arm, task), { concurrency, stopOnError: false });
      return joined(proofs);
    } catch (error) {
      throw redactedError(runner, error instanceof AggregateError ? error.errors[0] : error);
    }
  });
}

export function exitOfProof({ passesIdle, solutionFails, unsure }: Proof): number {
  if (passesIdle.length + solutionFails.length > 0) return EXIT.regression;
  return unsure.length > 0 ? EXIT.inconclusive : EXIT.pass;
}

export function describeProof({ passesIdle, solutionFails, unsure, proven, solved }: Proof): string {
  const quoted = (output: string): string[] => output.split("\n", LINES_SHOWN).map((line) => `    ${line}`);
  const lines = [
    ...passesIdle.map((task) => `${task}: an agent passes by doing nothing. Add a check that needs the work done.`),
    ...solutionFails.flatMap(({ task, check, output }) => [
      `${task}: its solution fails "${check}".`,
      ...quoted(output),
    ]),
    ...unsure.map(({ task, cause }) => `${task}: not proven, because ${cause}`),
    `Proven: ${plural(proven, "task")} that doing nothing fails, ${solved} of them with a solution that passes.`,
  ];
  return terminalText(lines.join("\n"));
}

async function proveTask(arm: BuiltArm, task: Task): Promise<Proof> {
  const idle = await gradeIdle(arm, task);
  // A solution is files. It has no answer, steps or figures for the other checks to look at.
  const rubric = task.rubric.filter(needsWorkspace);
  const solution =
    task.solution && rubric.length > 0 ? await gradeIdle(arm, { ...task, rubric }, task.solution) : undefined;

  const cause = whyUnproven(idle) ?? (solution && whyUnproven(solution));
  const passesIdle = idle.outcome === "pass" && whyUnproven(idle) === undefined;
  const failed = solution?.checks.filter(({ status }) => status === "failed") ?? [];
  const isProven = !passesIdle && failed.length === 0 && cause === undefined;
  return {
    passesIdle: passesIdle ? [task.id] : [],
    solutionFails: failed.map(({ name, output }) => ({ task: task.id, check: name, output })),
    unsure: cause === undefined ? [] : [{ task: task.id, cause }],
    proven: Number(isProven),
    solved: Number(isProven && solution !== undefined),
  };
}

/** Grades an agent that does nothing but leave the files of that folder, if one is given. */
async function gradeIdle(arm: BuiltArm, task: Task, left?: string): Promise<Grade> {
  const turn = await arm.runner.host.sharedPorts?.take(listens(arm, task) === "unlikely" ? "unlikely" : "yes");
  let environment: StartedEnvironment | undefined;
  try {
    environment = await startForTask(arm, task, { index: 0, seed: 0, signal: arm.runner.signal });
    if (left) await environment.copyIn(left);
    return await grade(task, idleEvidence(arm.runner, environment, task));
  } catch (error) {
    throw error instanceof NotStarted ? new InputError(`${error.message}\n${error.output}`.trim(), task.place) : error;
  } finally {
    await environment?.stop();
    turn?.end();
  }
}

function whyUnproven({ outcome, cause, checks }: Grade): string | undefined {
  if (outcome === "fail") return undefined;
  if (checks.some(({ status }) => status === "skipped"))
    return "only its judge could fail it, and the judge's key is not set.";
  return cause;
}

function joined(proofs: Proof[]): Proof {
  return {
    passesIdle: proofs.flatMap(({ passesIdle }) => passesIdle),
    solutionFails: proofs.flatMap(({ solutionFails }) => solutionFails),
    unsure: proofs.flatMap(({ unsure }) => unsure),
    proven: proofs.filter(({ proven }) => proven).length,
    solved: proofs.filter(({ solved }) => solved).length,
  };
}
