import { setTimeout } from "node:timers/promises";
import type { AgentJob } from "../../agents/agent.ts";
import { parseLine } from "../../agents/cli/json-fields.ts";
import { expandServers, expandValues } from "../../agents/expand-variables.ts";
import { loopbackOf } from "../../agents/http-request.ts";
import type { McpServer } from "../../agents/schema.ts";
import { known, mapValues } from "../../lib/collections.ts";
import { InputError } from "../../lib/input/errors.ts";
import { suggest } from "../../lib/input/names.ts";
import type { Environment } from "../../lib/process/environment.ts";
import type { Task } from "../../suite/model.ts";
import type { Service } from "../../suite/service-schema.ts";
import { firedCommandFaults } from "../environment/faults.ts";
import { withoutProxy } from "../model-access.ts";
import type { PreparedArm } from "../model.ts";
import { portsOf } from "../services.ts";
import { behindRelay, intercept, serverOf } from "./mcp.ts";
import { type Handler, type LocalServer, forward, serveLocally } from "./proxy.ts";
import { FaultSchedule } from "./schedule.ts";

/** One trial's arm and task, with addresses rewritten to the proxies for its faults and mocks. */
export interface Injection {
  arm: PreparedArm;
  task: Task;
  mcp?: AgentJob["mcp"];
  /** Ports on the loopback that requests are forwarded to. */
  ports: number[];
  /** Requests are forwarded from within the first environment that is given. */
  attach(environment: Environment): void;
  /** Call it when the agent starts. No fault is injected into requests that services send while they start. */
  begin(): void;
  /** How many calls got an injected fault. Undefined for a task with no faults. */
  fired(environment: Environment): number | undefined;
  close: () => void;
}

/** Starts a proxy for each HTTP service and MCP server that the task's `faults` and `mocks` name. */
export async function inject(arm: PreparedArm, task: Task, seed: number): Promise<Injection> {
  const { faults, mocks = [] } = task;
  const schedule = new FaultSchedule(faults, seed);
  const servers: LocalServer[] = [];
  const ports: number[] = [];
  let environment!: Environment;
  let begun = false;
  const close = (): void => servers.forEach((server) => server.close());
  const serve = async (name: string, handle: Handler, target?: URL): Promise<string> => {
    const server = await serveLocally(handle);
    servers.push(server);
    ports.push(...known([target && loopbackOf(target)?.port]));
    arm.access.session?.names.add(server.host, `benchgate-proxy-${name}`);
    return `http://${server.host}`;
  };

  const httpProxy = async (variable: string, address: string): Promise<string> => {
    const target = new URL(address);
    const handle: Handler = async (...exchange) => {
      const [request, , response] = exchange;
      const { lagMs, failure } = schedule.next(
        ({ http, path = "/" }) => begun && http === variable && request.url!.startsWith(path),
      );
      if (lagMs > 0) await setTimeout(lagMs, undefined, { signal: environment.signal });
      if (failure?.kind === "hang") return undefined;
      if (failure?.kind !== "fail") return forward(exchange, { target, environment, cut: failure !== undefined });
      const { status = 503, message = '{"error":"temporarily unavailable"}' } = failure.fault;
      return response
        .writeHead(status, { "content-type": parseLine(message) ? "application/json" : "text/plain" })
        .end(message);
    };
    return address.replace(/^https?:\/\/[^/?#]*/i, await serve(variable, handle, target));
  };

  const mcpProxy = async (name: string, server: McpServer): Promise<McpServer> => {
    const target = "url" in server ? new URL(server.url) : undefined;
    const handle: Handler = async (...exchange) => {
      const [, body, response] = exchange;
      const outcome = await intercept(name, parseLine(body.toString()), {
        schedule,
        mocks,
        signal: environment.signal,
      });
      const send = (json: object): unknown =>
        response.setHeader("content-type", "application/json").end(JSON.stringify(json));
      if (!target) return send(outcome);
      if (outcome.reply) return send(outcome.reply);
      return outcome.hang ? undefined : forward(exchange, { target, environment, cut: outcome.cut ?? false });
    };
    const origin = await serve(name, handle, target);
    return "url" in server
      ? { ...server, url: origin + target!.pathname + target!.search }
      : behindRelay(server, origin);
  };

  try {
    const addresses = addressesOf(arm, task);
    const redirected: Record<string, string> = {};
    for (const [name, address] of Object.entries(addresses)) redirected[name] = await httpProxy(name, address);
    const mcp = expandServers({ mcp: arm.treatment.mcp, env: { ...arm.variables, ...redirected } });
    for (const name of mcpServersOf(arm, task)) if (mcp[name]) mcp[name] = await mcpProxy(name, mcp[name]);
    return {
      ...(servers.length > 0 ? { ...redirect(arm, task, addresses, redirected), mcp } : { arm, task }),
      ports,
      attach: (started) => void (environment ??= started),
      begin: () => void (begun = true),
      fired: (ended) => (faults.length > 0 ? schedule.fired + firedCommandFaults(ended) : undefined),
      close,
    };
  } catch (error) {
    close();
    throw error;
  }
}

/** So that a misspelt name is found before any trial is paid for. */
export function refuseUnknownTargets(arm: PreparedArm, task: Task): void {
  addressesOf(arm, task);
  mcpServersOf(arm, task);
}

/** By variable. One that this arm lacks is an error, since a typo would leave the fault untested. */
function addressesOf({ variables, runner }: PreparedArm, task: Task): Record<string, string> {
  const names = known(task.faults.map(({ http }) => http));
  if (names.length === 0) return {};
  const scope = { env: { ...runner.host.inherited, ...variables } };
  const env = { ...variables, ...expandValues(task.env, scope, `the env of task "${task.id}"`) };
  return Object.fromEntries(
    names.map((name) => {
      const address = env[name] ?? "";
      if (/^https?:\/\//i.test(address) && URL.canParse(address)) return [name, address];
      const problem = Object.hasOwn(env, name)
        ? "whose value is not an http:// or https:// address."
        : "which is not set. Add it to the `env` of the task or the treatment.";
      throw new InputError(`a fault of task "${task.id}" names ${name}, ${problem}`, task.place);
    }),
  );
}

/** A treatment may lack a server that another has. Where a server is there, a typo must not let a call reach it unmocked. */
function mcpServersOf({ agent, runner, treatment }: PreparedArm, task: Task): Set<string> {
  const tools = known([...task.faults, ...(task.mocks ?? [])].map(({ tool }) => tool));
  if (tools.length === 0) return new Set();
  const offered = [treatment, ...Object.values(runner.suite.treatments)].flatMap(({ mcp }) => Object.keys(mcp));
  const unknown = tools.map(serverOf).find((server) => !offered.includes(server));
  if (unknown !== undefined) {
    const problem = `task "${task.id}" names the MCP server "${unknown}", which no treatment has.`;
    throw new InputError(`${problem} ${suggest(unknown, offered)}`, task.place);
  }
  const unlisted = tools.find(
    (tool) => serverOf(tool) in treatment.mcp && !tool.endsWith(".*") && !agent.tools.includes(tool),
  );
  if (unlisted === undefined) return new Set(tools.map(serverOf));
  const problem = `task "${task.id}" has a fault or a mock for ${unlisted}, which that server does not list.`;
  throw new InputError(`${problem} ${suggest(unlisted, agent.tools)}`, task.place);
}

/** The agent and the services get the proxies' addresses. Checks, `setup` and the service at an address keep the real one. */
function redirect(
  arm: PreparedArm,
  task: Task,
  addresses: Record<string, string>,
  redirected: Record<string, string>,
): { arm: PreparedArm; task: Task } {
  const variables = {
    ...arm.variables,
    ...redirected,
    ...withoutProxy({ ...arm.runner.host.inherited, ...arm.variables }),
  };
  const keepOwn = (service: Service): Service => {
    const own = Object.entries(addresses).filter(([, url]) =>
      portsOf([service]).includes(loopbackOf(new URL(url))?.port ?? 0),
    );
    return { ...service, env: { ...Object.fromEntries(own), ...service.env } };
  };
  const treatment = { ...arm.treatment, services: mapValues(arm.treatment.services, keepOwn) };
  return {
    arm: { ...arm, variables, treatment, access: { ...arm.access, variables } },
    task: {
      ...task,
      env: { ...task.env, ...redirected },
      checkEnv: { ...task.checkEnv, ...addresses },
      services: mapValues(task.services, keepOwn),
    },
  };
}
