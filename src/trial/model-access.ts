import { dirname, join } from "node:path";
import { expand } from "../agents/expand-variables.ts";
import { PROVIDERS } from "../agents/providers.ts";
import { AGENT, type Route, type Routing, hiddenSecrets, namesIn, routingOf } from "../gateway/routes.ts";
import type { Session, SessionOptions } from "../gateway/session.ts";
import { known } from "../lib/collections.ts";
import { InputError } from "../lib/input/errors.ts";
import type { Environment } from "../lib/process/environment.ts";
import type { Task, Treatment } from "../suite/model.ts";
import { INSIDE } from "./environment/sandbox/paths.ts";
import { type Variables, treatmentVariables } from "./environment/variables.ts";
import type { TrialRunner } from "./runner.ts";

/** How the programs of one trial, or of an arm's set-up, reach their providers. */
export interface ModelAccess {
  /** The treatment's variables, with tokens in place of the providers' keys. */
  variables: Variables;
  /** Unset where nothing goes through the gateway. */
  session?: Session;
  /** For an agent CLI. */
  baseUrl?: string;
}

export function routingFor(treatment: Treatment, tasks: readonly Task[]): Routing {
  const services = Object.assign({}, treatment.services, ...tasks.map((task) => task.services));
  return routingOf({ ...treatment, services });
}

/** The secrets that only the gateway ever has, so that a replay can do without them. */
export function keysOfGateway(treatment: Treatment, tasks: readonly Task[]): string[] {
  return hiddenSecrets(routingFor(treatment, tasks).routes, treatment);
}

/** Close its `session` once its programs have ended. `source` is the arm's source path as they see it. */
export async function openAccess(
  { env, host, gateway }: TrialRunner,
  { treatment, tasks, source }: { treatment: Treatment; tasks: readonly Task[]; source: string },
  use: Pick<SessionOptions, "record" | "replay"> = {},
): Promise<ModelAccess> {
  const variablesWith = (secrets: NodeJS.ProcessEnv): Variables =>
    treatmentVariables(treatment, source, { ...env, ...secrets }, host.inherited);
  const written = routingFor(treatment, tasks).routes;
  if (written.length === 0) return { variables: variablesWith({}) };

  const hidden = hiddenSecrets(written, treatment);
  const real = variablesWith(Object.fromEntries(hidden.map((name) => [name, env[name] ?? ""])));
  const routes = written.map((route) => ({ ...route, baseUrl: baseUrlOf(route, real) }));
  const keyNames = routes.flatMap(({ keys }) => keys).filter((name) => name in real);
  const secretsOf = (key: string): string[] =>
    [key, ...namesIn(treatment.env[key] ?? "")].filter((name) => hidden.includes(name));
  const keys = Object.fromEntries(
    keyNames.map((key) => [key, secretsOf(key).every((name) => env[name]) ? real[key]! : null]),
  );
  const session = await gateway.open({ routes, keys, ...use });
  const own = session.variablesOf(AGENT);
  const tokens = Object.fromEntries(keyNames.flatMap((key) => secretsOf(key).map((name) => [name, own[key]])));
  const agent = routes.find(({ user }) => user === AGENT);
  const variables = { ...variablesWith(tokens), ...own, ...asIfDirect(treatment, agent) };
  return {
    session,
    variables: { ...variables, ...withoutProxy({ ...host.inherited, ...variables }) },
    baseUrl: agent && session.baseUrlOf(agent),
  };
}

/** Without the sandbox each trial has other folders. A recording names them as the sandbox would. */
export function nameFolders(
  { names }: Session,
  { paths }: Environment,
  shared: Record<string, string | undefined>,
): void {
  if (paths.workspace === INSIDE.workspace) return;
  const folders = { ...paths, tmp: join(dirname(paths.workspace), "tmp"), ...shared };
  for (const [name, path] of Object.entries(folders)) if (path) names.addFolder(path, `${INSIDE.root}/${name}`);
}

function baseUrlOf({ user, baseUrl }: Route, env: Variables): string {
  const key = user === AGENT ? "agent.baseUrl" : `services.${user}.baseUrl`;
  const url = expand(baseUrl, { env }, key);
  if (/^https?:\/\//i.test(url) && URL.canParse(url)) return url;
  throw new InputError(`${key} is "${baseUrl}", which is not an http:// or https:// URL.`);
}

/** Claude Code turns some of its features off behind any base URL but Anthropic's, unless it is told that the URL forwards there. */
function asIfDirect({ agent }: Treatment, route: Route | undefined): Variables {
  const isClaude = "use" in agent && agent.use === "claude-code";
  return isClaude && route?.baseUrl === PROVIDERS.anthropic.baseUrl
    ? { _CLAUDE_CODE_ASSUME_FIRST_PARTY_BASE_URL: "1" }
    : {};
}

/** The job's proxy cannot reach the gateway, which uses the proxy itself. */
export function withoutProxy(variables: Variables): Variables {
  if (!Object.keys(variables).some((name) => /^(https?|all)_proxy$/i.test(name))) return {};
  const listed = variables["no_proxy"] || variables["NO_PROXY"] || undefined;
  const hosts = listed === "*" ? listed : known([listed, "127.0.0.1"]).join(",");
  return { no_proxy: hosts, NO_PROXY: hosts };
}
