import { REPORT_FILE } from "../agents/agent.ts";
import { expandValues } from "../agents/expand-variables.ts";
import type { TrialRequest } from "../decide/model.ts";
import { known } from "../lib/collections.ts";
import { InputError } from "../lib/input/errors.ts";
import { endingOf, outputOf } from "../lib/process/run.ts";
import type { Task } from "../suite/model.ts";
import type { Service } from "../suite/service-schema.ts";
import { loopbackListeners } from "./environment/listeners.ts";
import { type StartedEnvironment, startEnvironment } from "./environment/start.ts";
import type { Injection } from "./faults/inject.ts";
import { nameFolders } from "./model-access.ts";
import type { BuiltArm } from "./model.ts";
import { NotStarted, type ServiceLogs, portsOf, startService } from "./services.ts";

/** The environment of one trial, ready for the agent: the task's files, the services, and then the task's `setup`. */
export async function startForTask(
  arm: BuiltArm,
  task: Task,
  { index, seed, signal }: Pick<TrialRequest, "index" | "seed" | "signal">,
  logs: ServiceLogs | "second" = new Map(),
  injection?: Pick<Injection, "ports" | "attach">,
): Promise<StartedEnvironment> {
  const { host, redact } = arm.runner;
  // Where ports are shared, a trial's second environment uses the services of its first.
  const borrows = logs === "second" && host.sharedPorts !== undefined && servicesOf(arm, task).length > 0;
  const services = borrows ? [] : servicesOf(arm, task);
  const ownPorts = [
    ...portsOf(services.map(([, service]) => service)),
    ...(services.length > 0 ? known([arm.agent?.service?.port]) : []),
    ...(services.length > 0 && injection ? withoutTaken(injection.ports) : []),
  ];
  if (host.sharedPorts) refuseTakenPorts(ownPorts);
  const scope = { env: { ...host.inherited, ...arm.variables } };
  const variables = {
    ...arm.variables,
    ...expandValues(task.env, scope, `the env of task "${task.id}"`),
    BENCHGATE_TASK: task.id,
    BENCHGATE_TRIAL: String(index),
    BENCHGATE_SEED: String(seed),
  };
  const environment = await startEnvironment(host, {
    purpose: "trial",
    template: arm.template,
    files: task.files,
    source: arm.source,
    agent: arm.agent?.installation,
    variables: ({ exchange }) => ({ ...variables, BENCHGATE_REPORT: `${exchange}/${REPORT_FILE}` }),
    ownPorts,
    faults: { list: task.faults, seed },
    signal,
  });
  injection?.attach(environment);
  const { session } = arm.access;
  if (session && logs !== "second")
    nameFolders(session, environment, { source: arm.source, agent: arm.agent?.installation });
  if (borrows || (services.length === 0 && task.setup === undefined)) return environment;

  try {
    for (const service of services)
      await startService(environment, service, {
        variables: { ...scope.env, ...variables },
        gateway: service[1].provider && session?.variablesOf(service[0]),
        logs: logs === "second" ? new Map() : logs,
        redact,
      });
    if (task.setup !== undefined) {
      const finished = await environment.exec(task.setup, {
        role: "setup",
        env: task.checkEnv,
        timeoutMs: task.timeoutMs,
      });
      if (finished.exitCode !== 0 || finished.timedOut) {
        throw new NotStarted(
          `The setup of task "${task.id}" failed: it ${endingOf(finished)}.`,
          redact(outputOf(finished)),
        );
      }
    }
    environment.markStart();
    return environment;
  } catch (error) {
    await environment.stop();
    throw error;
  }
}

/** A task's come first, since they stand in for what the treatment's depend on. One of the same name replaces the treatment's. */
export function servicesOf({ treatment }: BuiltArm, task: Task): [string, Service][] {
  const own = Object.entries(treatment.services).filter(([name]) => !Object.hasOwn(task.services, name));
  return [...Object.entries(task.services), ...own];
}

/** Whether its trials will start a server, for machines where trials share their ports. */
export function listens(arm: BuiltArm, task: Task): "yes" | "maybe" | "unlikely" {
  if (servicesOf(arm, task).length > 0) return "yes";
  return task.setup !== undefined || task.rubric.some((check) => "run" in check) ? "maybe" : "unlikely";
}

function withoutTaken(ports: number[]): number[] {
  const taken = ports.length > 0 ? loopbackListeners() : [];
  return ports.filter((port) => !taken.some((listener) => listener.port === port));
}

function refuseTakenPorts(ports: number[]): void {
  const taken = ports.length > 0 && loopbackListeners().find(({ port }) => ports.includes(port));
  if (!taken) return;
  throw new InputError(
    `A service needs port ${taken.port}, and another program on this machine listens there, so it would answer for both the base and the change. Stop it, or turn the sandbox on.`,
  );
}
