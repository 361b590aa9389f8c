import { isDeepStrictEqual } from "node:util";
import type { TrialRequest } from "../../decide/model.ts";
import { allEnded } from "../../lib/collections.ts";
import { InputError } from "../../lib/input/errors.ts";
import type { Conditions, TrialReport } from "../../results/model.ts";
import type { Arm } from "../../suite/arm.ts";
import type { Suite } from "../../suite/model.ts";
import { MissingSecrets, isJudged, secretsOf, unsetIn } from "../../suite/secrets.ts";
import type { BrokenArm, ReadyArm } from "../../trial/harness.ts";
import { harnessOf, specOf } from "./harness.ts";
import type { Session } from "./session.ts";

/** Arms that have been built and set up for one suite's tasks. */
export interface Stage {
  suite: Suite;
  arms: Arm[];
  sandbox: Conditions["sandbox"];
  ready: Map<string, ReadyArm>;
  broken: Map<string, BrokenArm>;
  runTrial: (request: TrialRequest) => Promise<TrialReport>;
}

/** Does all that can fail for free: secrets, builds, set-up, and whether each treatment loads. */
export async function stageArms(session: Session, suite: Suite, arms: Arm[]): Promise<Stage> {
  const { options, context } = session;
  const secrets = secretsOf(
    suite,
    arms.map(({ treatment }) => treatment),
  );
  const unset = unsetIn(context.env, secrets);
  if (unset.length > 0) throw new MissingSecrets(unset);

  const harness = await harnessOf(session, context, suite, { ...options, secrets });
  session.defer(() => harness.close());

  const stage: Stage = {
    suite,
    arms,
    sandbox: harness.sandbox,
    ready: new Map(),
    broken: new Map(),
    runTrial: runnerOf(suite, (name) => stage.ready.get(name)!),
  };
  const prepared = await allEnded(arms.map(async (arm) => harness.prepare(await specOf(session, arm, suite))));
  for (const [index, result] of prepared.entries()) {
    if (result.ready) stage.ready.set(arms[index]!.name, result);
    else stage.broken.set(arms[index]!.name, result);
  }
  refuseBlindBudget(suite, stage);
  return stage;
}

/** One arm for another suite's tasks. It is built again only where they need another library, judge or prices. */
export async function restage(session: Session, suite: Suite, arm: Arm, built?: Stage): Promise<Stage> {
  const setting = (each: Suite): unknown[] => [
    each.library?.fingerprint,
    each.judge,
    each.fallback,
    each.prices,
    isJudged(each),
  ];
  const fits = built?.arms.includes(arm) && isDeepStrictEqual(setting(built.suite), setting(suite));
  const stage = built && fits ? built : await stageArms(session, suite, [arm]);
  return {
    ...stage,
    broken: new Map([...stage.broken].filter(([name]) => name === arm.name)),
    runTrial: runnerOf(suite, () => stage.ready.get(arm.name)!),
  };
}

function runnerOf(suite: Suite, armNamed: (name: string) => ReadyArm): Stage["runTrial"] {
  const tasks = new Map(suite.tasks.map((task) => [task.id, task]));
  return (request) => armNamed(request.arm).run(tasks.get(request.task)!, request);
}

/** For jobs that have nothing to say about an arm that cannot run. */
export function refuseBroken({ broken }: Stage): void {
  for (const [name, { problem, output }] of broken)
    throw new InputError(`${name} cannot run. ${problem}\n${output}`.trim());
}

function refuseBlindBudget({ policy, path }: Suite, { ready }: Stage): void {
  const blind = [...ready.values()].find(({ agent }) => agent.knowsCost === false)?.agent;
  if (!blind || policy.budget.costUsd === undefined) return;
  throw new InputError(
    `\`budget.costUsd\` cannot be kept: the cost of ${blind.model ?? blind.name} is unknown. Add it under \`prices\`, or budget in \`trials\` or \`time\`.`,
    { file: path },
  );
}
