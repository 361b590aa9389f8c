import { join } from "node:path";
import pMap from "p-map";
import { groupBy } from "../lib/collections.ts";
import { fingerprintOf } from "../lib/input/hash.ts";
import { removeTrees } from "../lib/process/remove.ts";
import { retryWhile } from "../lib/process/retry.ts";
import { excerpt } from "../lib/text/cut.ts";
import type { Arm } from "../suite/arm.ts";
import type { Task } from "../suite/model.ts";
import { seenPath } from "./environment/folders.ts";
import { copyWithout } from "./environment/workspace/copy-over.ts";
import { makeLinksRelative, withMethod } from "./environment/workspace/template.ts";
import { setUpLibrary } from "./library.ts";
import { loadAgent } from "./load-agent.ts";
import { type ModelAccess, openAccess } from "./model-access.ts";
import type { BrokenArm, BuiltArm, PreparedArm } from "./model.ts";
import { type TrialRunner, redactedError } from "./runner.ts";
import { NotStarted } from "./services.ts";
import { LONGEST_OUTPUT, runSetupCommand } from "./setup-command.ts";
import { changedSource, watchSource } from "./source-watch.ts";
import { servicesOf, startForTask } from "./task-environment.ts";

/** Does all that can fail before a trial is paid for: `setup` and `build`, loading the agent, and starting the services. */
export async function prepareArm(runner: TrialRunner, arm: Arm): Promise<PreparedArm | BrokenArm> {
  let access: ModelAccess | undefined;
  try {
    const built = await buildArm(runner, arm);
    if (!built.ready) return built;
    access = built.access;
    const agent = await loadAgent(built);
    if ("ready" in agent) return agent;
    const prepared = { ...built, agent, fingerprint: fingerprintOf([arm.fingerprint, agent.version]) };
    return (await tryServices(prepared)) ?? prepared;
  } catch (error) {
    throw redactedError(runner, error);
  } finally {
    await access?.session?.close();
  }
}

/** The same without the agent, which is enough for testing rubrics. */
export async function buildArm(runner: TrialRunner, arm: Arm): Promise<BuiltArm | BrokenArm> {
  const { name, treatment } = arm;
  const { host, onStatus } = runner;
  const source = join(host.newFolder(), "source");
  const seenAs = seenPath(host, "source", source);
  const access = await openAccess(runner, { treatment, tasks: runner.suite.tasks, source: seenAs });
  const { variables } = access;
  let template = await setUpLibrary(runner, treatment, access);
  if (template && "ready" in template) return template;

  if (treatment.build === undefined) await copyWithout(arm.snapshot.dir, source, arm.withheld);
  else {
    onStatus(`Building ${name}`);
    const built = await runSetupCommand(runner, {
      stage: "build",
      subject: `The build of ${name}`,
      command: treatment.build,
      async environment() {
        await removeTrees(source);
        await copyWithout(arm.snapshot.dir, source, arm.withheld);
        return { purpose: "build", source, variables: () => variables };
      },
    });
    if (!built.ready) return built;
    await makeLinksRelative(source, seenAs);
  }
  const watch = host.sandbox ? undefined : watchSource(source);

  if (treatment.setup !== undefined) {
    onStatus(`Setting up ${name}`);
    const spec = { purpose: "setup", template, source, variables: () => variables } as const;
    const subject = `The setup of ${name}`;
    const setUp = await runSetupCommand(runner, {
      stage: "setup",
      subject,
      command: treatment.setup,
      environment: () => spec,
    });
    if (!setUp.ready) return setUp;
    const changed = watch?.("now");
    if (changed) return { ready: false, stage: "setup", problem: changedSource(subject, changed), output: "" };
    template = setUp.made;
  }
  return {
    ready: true,
    name,
    runner,
    treatment,
    source,
    variables,
    access,
    watch,
    template: template && (await withMethod(host, template)),
  };
}

/** Starts each set of services once, with the first task that has it. */
async function tryServices(arm: PreparedArm): Promise<BrokenArm | undefined> {
  const { host, suite, signal, onStatus } = arm.runner;
  const withServices = suite.tasks.filter((task) => servicesOf(arm, task).length > 0);
  const tasks = [...groupBy(withServices, ({ services }) => JSON.stringify(services)).values()].map(
    ([first]) => first!,
  );
  if (tasks.length === 0) return undefined;
  onStatus(`Trying the services of ${arm.name}`);
  const start = async (task: Task): Promise<NotStarted | undefined> => {
    const turn = await host.sharedPorts?.take("yes");
    try {
      await (await startForTask(arm, task, { index: 0, seed: 0, signal })).stop();
      return undefined;
    } catch (error) {
      if (error instanceof NotStarted) return error;
      throw error;
    } finally {
      turn?.end();
    }
  };
  const options = { retries: Math.min(1, suite.run.retries), signal };
  let failure: NotStarted | undefined;
  const tryTask = async (task: Task): Promise<void> => {
    const found = failure ?? (await retryWhile(Boolean, () => start(task), options));
    failure ??= found;
  };
  await pMap(tasks, tryTask, { concurrency: suite.run.concurrency });
  if (!failure) return undefined;
  host.refuseFullDisk(failure.output);
  const problem = failure.message.replace(/ (did not start|failed):/, ` in ${arm.name}$&`);
  return { ready: false, stage: "service", problem, output: excerpt(failure.output, LONGEST_OUTPUT) };
}
