import type { Usage } from "../agents/trajectory/model.ts";
import { InputError } from "../lib/input/errors.ts";
import type { Task } from "../suite/model.ts";
import { openAccess } from "./model-access.ts";
import type { PreparedArm } from "./model.ts";
import { NotStarted } from "./services.ts";
import { startForTask } from "./task-environment.ts";

/** A treatment's services, started once for many trials. */
export interface SharedInstance {
  /** Its trials start no services, and reach these. */
  arm: PreparedArm;
  /** What the services have spent on models so far. Undefined where none of them has a `provider`. */
  costUsd(): Usage["costUsd"] | undefined;
  stop(): Promise<void>;
}

export async function startSharedInstance(arm: PreparedArm, tasks: Task[]): Promise<SharedInstance> {
  const { runner, treatment } = arm;
  const services = Object.values(treatment.services);
  if (services.length === 0) return { arm, costUsd: () => undefined, stop: async () => {} };
  const own = tasks.find((task) => Object.keys(task.services).length > 0);
  if (own) {
    throw new InputError(
      `task "${own.id}" has services of its own, which the one instance of --load cannot use. Move them to the treatment, or choose other tasks with --task or --tag.`,
      own.place,
    );
  }

  const access = await openAccess(runner, { treatment, tasks: [], source: arm.variables["BENCHGATE_SOURCE"]! });
  const { session } = access;
  const blank = { ...tasks[0]!, id: "", env: sharedEnv(tasks), files: undefined, setup: undefined, faults: [] };
  const request = { index: 0, seed: 0, signal: runner.signal };
  const environment = await startForTask({ ...arm, access, variables: access.variables }, blank, request).catch(
    async (error: unknown) => {
      await session?.close();
      throw error instanceof NotStarted ? new InputError(`${error.message}\n${error.output}`.trim()) : error;
    },
  );
  const stop = async (): Promise<void> => {
    await environment.stop();
    await session?.close();
  };
  await environment.publishPorts().catch(async (error: unknown) => {
    await stop();
    throw error;
  });
  const asksModel = services.some(({ provider }) => provider);
  return {
    arm: { ...arm, treatment: { ...treatment, services: {} } },
    costUsd: () => (session && asksModel ? (session.traffic.usage ?? { costUsd: 0 }).costUsd : undefined),
    stop,
  };
}

/** The variables on which all tasks agree, such as those of `defaults`. */
function sharedEnv([first, ...others]: Task[]): Task["env"] {
  return Object.fromEntries(
    Object.entries(first!.env).filter(([name, value]) => others.every(({ env }) => env[name] === value)),
  );
}
