import { PROVIDERS, type ProviderName } from "../agents/providers.ts";
import type { AgentSpec, McpServer } from "../agents/schema.ts";

export const AGENT = "";

/** How one program reaches its provider. */
export interface Route {
  /** A service's name, or `AGENT`. */
  user: string;
  provider: ProviderName;
  baseUrl: string;
  /** Variables that may hold its key. The first is the usual one. */
  keys: [string, ...string[]];
}

/** The parts of a treatment and its task that decide the routes. */
export interface ModelUsers {
  agent: AgentSpec;
  env: Record<string, string>;
  secrets: string[];
  mcp: Record<string, McpServer>;
  services: Record<string, { provider?: ProviderName; baseUrl?: string; ready: unknown; env: Record<string, string> }>;
}

/** `direct` says why the programs must reach their provider themselves, with its real key. */
export type Routing = { routes: Route[]; direct?: undefined } | { routes: []; direct: string };

/** Settings with which a CLI signs its requests or renews its credentials itself. */
const OWN_CREDENTIALS =
  /^(CLAUDE_CODE_(OAUTH_TOKEN|USE_(BEDROCK|VERTEX|FOUNDRY|MANTLE|ANTHROPIC_AWS))|GOOGLE_GENAI_USE_(VERTEXAI|GCA))$/;

const OPENCODE: Record<string, Omit<Route, "user">> = {
  anthropic: { ...usual("anthropic"), baseUrl: `${PROVIDERS.anthropic.baseUrl}/v1` },
  openai: usual("openai"),
  compatible: usual("openai"),
  google: { ...usual("google"), baseUrl: `${PROVIDERS.google.baseUrl}/v1beta` },
  openrouter: { provider: "openai", baseUrl: "https://openrouter.ai/api/v1", keys: ["OPENROUTER_API_KEY"] },
};

const COPILOT: typeof OPENCODE = {
  anthropic: usual("anthropic"),
  openai: usual("openai"),
  compatible: usual("openai"),
};

/** Which of a trial's programs use the gateway. Base URLs may still hold `${NAME}`. */
export function routingOf(users: ModelUsers): Routing {
  const { agent, env, secrets, mcp, services } = users;
  const direct = (why: string): Routing => ({ routes: [], direct: why });
  const routeOf = (user: string, usualRoute: Omit<Route, "user">, baseUrl: string | undefined): Route => {
    const named = PROVIDERS[usualRoute.provider].urls.find((name) => name in env || secrets.includes(name));
    return { ...usualRoute, user, baseUrl: baseUrl ?? (named ? `\${${named}}` : usualRoute.baseUrl) };
  };
  const routes = Object.entries(services).flatMap(([name, { provider, baseUrl, env: own }]) => {
    const named = provider && PROVIDERS[provider].urls.map((url) => own[url]).find(Boolean);
    return provider ? [routeOf(name, usual(provider), baseUrl ?? named)] : [];
  });

  if ("model" in agent) {
    const isOn = (name: string): boolean => !/^(0|false|)$/i.test(env[name] ?? "1");
    const prefix = { "claude-code": "CLAUDE_", gemini: "GOOGLE_" }[agent.use as string];
    const own = [...secrets, ...Object.keys(env)].find(
      (name) => prefix && name.startsWith(prefix) && OWN_CREDENTIALS.test(name) && isOn(name),
    );
    if (own) return direct(`${own} cannot go through the gateway`);
    const [vendor = ""] = agent.model.split("/");
    const route =
      agent.use === "opencode" || agent.use === "copilot"
        ? { opencode: OPENCODE, copilot: COPILOT }[agent.use][vendor]
        : usual(({ "claude-code": "anthropic", codex: "openai", gemini: "google" } as const)[agent.use]);
    if (!route) return direct(`the gateway does not serve the provider ${vendor}`);
    // Under a CLI, GOOGLE_API_KEY is a tool's key to some other service.
    const keys: Route["keys"] = route.provider === "google" ? [route.keys[0]] : route.keys;
    routes.unshift(routeOf(AGENT, { ...route, keys }, agent.baseUrl));
  } else if ("command" in agent && agent.provider) routes.unshift(routeOf(AGENT, usual(agent.provider), agent.baseUrl));

  const hidden = hiddenSecrets(routes, users);
  const remote = Object.entries(mcp).find(
    ([, server]) => "url" in server && namesIn(JSON.stringify(server)).some((name) => hidden.includes(name)),
  );
  if (remote) return direct(`the MCP server ${remote[0]} needs the provider's key itself`);
  const inside = Object.entries(services).find(([, { ready }]) => {
    const port = typeof ready === "number" ? String(ready) : localPortOf(String(ready));
    return port && routes.some(({ baseUrl }) => localPortOf(env[namesIn(baseUrl)[0] ?? ""] ?? baseUrl) === port);
  });
  return inside ? direct(`the model is reached through the service ${inside[0]}, inside the trial`) : { routes };
}

/** The secrets that hold these routes' keys. Programs get a token instead. */
export function hiddenSecrets(routes: Route[], { env, secrets }: Pick<ModelUsers, "env" | "secrets">): string[] {
  const names = routes.flatMap(({ keys }) => keys).flatMap((key) => [key, ...namesIn(env[key] ?? "")]);
  return secrets.filter((name) => names.includes(name));
}

/** The version at the end of its base URL, which some clients expect there and others add themselves. */
export function basePathOf({ baseUrl }: Route): string {
  return /(\/v\d\w*)\/?$/.exec(new URL(baseUrl).pathname)?.[1] ?? "";
}

export function pathBelow(route: Route, path: string): string {
  const base = basePathOf(route);
  // Vercel's AI SDK reads ANTHROPIC_BASE_URL too, and expects the version in it.
  if (route.provider === "anthropic" && base === "" && path === "/messages") return "/v1/messages";
  return path.startsWith(`${base}/`) ? path.slice(base.length) : path;
}

function usual(provider: ProviderName): Omit<Route, "user"> {
  return { provider, baseUrl: PROVIDERS[provider].baseUrl, keys: PROVIDERS[provider].keys };
}

export function namesIn(text: string): string[] {
  return [...text.matchAll(/\$\{(\w+)\}/g)].map(([, name]) => name!);
}

function localPortOf(url: string): string | undefined {
  return /^https?:\/\/(?:localhost|127\.0\.0\.1|\[::1\]):(\d+)/i.exec(url)?.[1];
}
