import { mkdtempSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { TrialRequest } from "../../decide/model.ts";
import { allEnded, known } from "../../lib/collections.ts";
import { InputError } from "../../lib/input/errors.ts";
import type { TrialReport } from "../../results/model.ts";
import type { Arm } from "../../suite/arm.ts";
import type { Suite } from "../../suite/model.ts";
import { MissingSecrets, isJudged, secretsOf, unsetIn } from "../../suite/secrets.ts";
import { refuseUnknownTargets } from "../../trial/faults/inject.ts";
import { liveTrial } from "../../trial/live-trial.ts";
import type { BrokenArm, PreparedArm } from "../../trial/model.ts";
import { prepareArm } from "../../trial/prepare-arm.ts";
import { type TrialRunner, openTrialRunner } from "../../trial/runner.ts";
import { collectGarbageSooner } from "./memory.ts";
import type { RunContext, SuiteOptions } from "./run-context.ts";

/** The arms of a run, by name. */
export interface PreparedArms {
  runner: TrialRunner;
  /** What they were made from. */
  arms: Arm[];
  ready: Map<string, PreparedArm>;
  broken: Map<string, BrokenArm>;
  /** In the arm that the request names, unless another is given. */
  runTrial: (request: TrialRequest, arm?: string) => Promise<TrialReport>;
}

const thrownBy = new WeakMap<InputError, string>();

/** The arm whose preparation or trial threw this. */
export function armOfError(error: InputError): string | undefined {
  return thrownBy.get(error);
}

function inArm<Result>(name: string, work: Promise<Result>): Promise<Result> {
  return work.catch((error: unknown) => {
    if (error instanceof InputError) thrownBy.set(error, name);
    throw error;
  });
}

/** Does all that can fail for free: secrets, builds, set-up, and whether each treatment loads. `spared` secrets may be unset. */
export async function prepareArms(
  context: RunContext,
  suite: Suite,
  arms: Arm[],
  spared: string[] = [],
): Promise<PreparedArms> {
  const treatments = arms.map(({ treatment }) => treatment);
  const secrets = secretsOf(suite, treatments);
  const unset = unsetIn(context.env, secrets);
  if (unset.some((name) => !spared.includes(name))) throw new MissingSecrets(unset);

  const runner = await openRunner(context, suite, secrets);
  const [ready, broken] = [new Map<string, PreparedArm>(), new Map<string, BrokenArm>()];
  for (const [index, result] of (
    await allEnded(arms.map((arm) => inArm(arm.name, prepareArm(runner, arm))))
  ).entries()) {
    if (result.ready) ready.set(result.name, result);
    else broken.set(arms[index]!.name, result);
  }
  refuseUnknownCosts(suite, ready);
  for (const arm of ready.values()) await inArm(arm.name, checkFaults(arm, suite));
  return { runner, arms, ready, broken, runTrial: trialsOf(suite, (name) => ready.get(name)!) };
}

/** One arm for another suite's tasks. It is built again only where they need another library, judge or prices. */
export async function prepareOrReuse(
  context: RunContext,
  suite: Suite,
  arm: Arm,
  built?: PreparedArms,
): Promise<PreparedArms> {
  const setting = (each: Suite): unknown[] => [
    each.library?.fingerprint,
    each.judge,
    each.fallback,
    each.prices,
    isJudged(each),
  ];
  const fits = built?.arms.includes(arm) && isDeepStrictEqual(setting(built.runner.suite), setting(suite));
  const prepared = built && fits ? built : await prepareArms(context, suite, [arm]);
  return {
    ...prepared,
    broken: new Map([...prepared.broken].filter(([name]) => name === arm.name)),
    runTrial: trialsOf(suite, () => prepared.ready.get(arm.name)!),
  };
}

/** Its agents can read nothing of the project but their own source. It closes when the command ends. */
export async function openRunner(
  context: RunContext<SuiteOptions>,
  suite: Suite,
  secrets: string[],
): Promise<TrialRunner> {
  const { options, env, signal } = context;
  collectGarbageSooner();
  if (suite.run.sandbox !== "off") await context.setUpSandbox?.();
  const scratchDir = mkdtempSync(join(context.scratchDir, "trials-"));
  const runner = await openTrialRunner({
    suite,
    secrets,
    env,
    checkout: context.root,
    outDir: options.out ?? scratchDir,
    cacheDir: options.cache,
    storedVersions: context.storedVersions,
    scratchDir,
    hide: known([context.root, context.repository?.gitDir, options.store, options.recordings, context.scratchDir]),
    signal,
    onStatus: (text) => context.reporter.status(text),
  });
  context.defer(() => runner.host.close());
  context.defer(() => runner.gateway.close());
  return runner;
}

/** For commands that have nothing to say about an arm that cannot run. */
export function refuseBroken({ broken }: PreparedArms): void {
  for (const [name, { problem, output }] of broken)
    throw new InputError(`${name} cannot run. ${problem}\n${output}`.trim());
}

function trialsOf(suite: Suite, armNamed: (name: string) => PreparedArm): PreparedArms["runTrial"] {
  const tasks = new Map(suite.tasks.map((task) => [task.id, task]));
  return (request, name = request.arm) => inArm(name, liveTrial(armNamed(name), tasks.get(request.task)!, request));
}

async function checkFaults(arm: PreparedArm, { tasks }: Suite): Promise<void> {
  for (const task of tasks) refuseUnknownTargets(arm, task);
}

function refuseUnknownCosts({ policy, path }: Suite, ready: Map<string, PreparedArm>): void {
  const arm = [...ready.values()].findLast(({ agent }) => agent.knowsCost === false);
  if (!arm || policy.budget.costUsd === undefined) return;
  const unpriced = arm.agent;
  const error = new InputError(
    `\`budget.costUsd\` cannot be enforced: the cost of ${unpriced.model ?? unpriced.name} is unknown. Add it under \`prices\`, or budget in \`trials\` or \`time\`.`,
    { file: path },
  );
  thrownBy.set(error, arm.name);
  throw error;
}
