import { setTimeout } from "node:timers/promises";
import { stripVTControlCharacters } from "node:util";
import prettyMs from "pretty-ms";
import { expandValues } from "../agents/expand-variables.ts";
import { InputError } from "../lib/input/errors.ts";
import type { Command, Environment } from "../lib/process/environment.ts";
import { type Finished, endingOf } from "../lib/process/run.ts";
import { shellOf } from "../lib/process/shell.ts";
import type { Service } from "../suite/service-schema.ts";
import { PORT_TAKEN } from "./environment/shared-ports.ts";

const ASK_EVERY_MS = 100;
const EARLY_READY_MS = 5000;
const MOST_LINES = 400;
const LONGEST_LINE = 2000;

/** Runs inside the environment, whose loopback benchgate does not share. Any reply under 400 means ready. */
const WAIT_FOR = `
const target = process.argv[1];
const again = () => setTimeout(ask, ${ASK_EVERY_MS / 4});
const done = () => process.exit();
function ask() {
  if (/^\\d+$/.test(target)) return net.connect({ host: "localhost", port: target }, done).on("error", again);
  const options = { agent: false, rejectUnauthorized: false, signal: AbortSignal.timeout(5000) };
  const onReply = (reply) => (reply.on("error", () => {}).resume().statusCode < 400 ? done() : again());
  (/^https/i.test(target) ? https : http).get(target, options, onReply).on("error", again);
}
ask();
`;

/** A service, or a task's `setup`, kept a trial from starting. */
export class NotStarted extends Error {
  override name = "NotStarted";

  constructor(
    problem: string,
    readonly output: string,
  ) {
    super(problem);
  }
}

/** The last lines that each service printed, by its name. */
export type ServiceLogs = Map<string, string[]>;

/** Starts a service and waits until it is ready. It runs until the environment stops. */
export async function startService(
  environment: Environment,
  [name, service]: [string, Service],
  {
    variables,
    gateway,
    logs,
    redact,
  }: {
    variables: Record<string, string>;
    gateway?: Record<string, string>;
    logs: ServiceLogs;
    redact: (text: string) => string;
  },
): Promise<void> {
  const lines: string[] = [];
  logs.set(name, lines);
  const onLine = (line: string): void => {
    if (lines.push(redact(stripVTControlCharacters(line)).slice(0, LONGEST_LINE)) > MOST_LINES) lines.shift();
  };
  const env = {
    ...expandValues(service.env, { env: { ...variables, ...gateway } }, `services.${name}.env`),
    ...gateway,
  };
  await refuseEarlyReady(environment, [name, service], env);
  // A command such as `pg_ctl start` returns and leaves a daemon, which lasts only as long as the command does.
  const script: Command = ["/bin/sh", "-c", '"$@" && exec tail -f /dev/null', "sh", ...shellOf(service.command)];
  const ended = environment.exec(script, { role: `service ${name}`, env, onLine });
  ended.then((finished) => environment.signal.aborted || onLine(`The service ${endingOf(finished)}.`)).catch(() => {});

  const waiting = new AbortController();
  const outcome = await Promise.race([ended, isReady(environment, service, env, waiting.signal)]).finally(() =>
    waiting.abort(),
  );
  environment.signal.throwIfAborted();
  if (outcome === true) return;
  const what =
    outcome === false ? `was not ready after ${prettyMs(service.timeout)}` : `${endingOf(outcome)} before it was ready`;
  throw new NotStarted(`The service \`${name}\` did not start: it ${what}.`, lines.join("\n"));
}

/** The ports that these services say that they listen on. */
export function portsOf(services: Service[]): number[] {
  return services.flatMap(({ ready }) => {
    if (typeof ready === "number") return ready;
    return isUrl(ready) ? Number(new URL(ready).port) || (/^https/i.test(ready) ? 443 : 80) : [];
  });
}

/** A service that lost its port can look ready, because the server that has the port answers for it. */
export function refuseLostPorts(logs: ServiceLogs): void {
  for (const [name, lines] of logs) {
    if (!lines.at(-1)?.startsWith("The service exited") || !PORT_TAKEN.test(lines.join("\n"))) continue;
    throw new NotStarted(
      `The service \`${name}\` did not start: its port is taken. Give the port as \`ready\`.`,
      lines.join("\n"),
    );
  }
}

export function textOfLogs(logs: ServiceLogs): string | null {
  return logs.size === 0
    ? null
    : [...logs].map(([name, lines]) => [`==> ${name} <==`, ...lines, ""].join("\n")).join("\n");
}

const tried = new WeakSet<Service>();

/** A `ready` command does not say which port is the service's, so a server of the job's may have it and answer. */
async function refuseEarlyReady(
  environment: Environment,
  [name, service]: [string, Service],
  env: Record<string, string>,
): Promise<void> {
  const { ready } = service;
  if (tried.has(service) || typeof ready === "number" || isUrl(ready) || /^(true|:|sleep \S+)$/.test(ready)) return;
  const { exitCode } = await environment.exec(ready, { role: "ready", env, timeoutMs: EARLY_READY_MS });
  if (exitCode !== 0) return void tried.add(service);
  throw new InputError(
    `\`${ready}\` passes before the service \`${name}\` has started, so another server on this machine would answer for it. ` +
      "Stop that server, or give the service's port or URL as `ready`.",
  );
}

async function isReady(
  environment: Environment,
  { ready, timeout }: Service,
  env: Record<string, string>,
  signal: AbortSignal,
): Promise<boolean> {
  const deadline = performance.now() + timeout;
  const command: Command =
    typeof ready === "number" || isUrl(ready) ? [process.execPath, "-e", WAIT_FOR, String(ready)] : ready;
  const ask = (): Promise<Finished> =>
    environment.exec(command, { role: "ready", env, signal, timeoutMs: Math.max(1, deadline - performance.now()) });
  while (!signal.aborted && !environment.signal.aborted && performance.now() < deadline) {
    const { exitCode, timedOut } = await ask();
    if (exitCode === 0 && !timedOut) return true;
    await setTimeout(ASK_EVERY_MS);
  }
  return false;
}

function isUrl(text: string): boolean {
  return /^https?:\/\/\S+$/i.test(text) && URL.canParse(text);
}
