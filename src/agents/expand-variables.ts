import { mapValues } from "../lib/collections.ts";
import { InputError } from "../lib/input/errors.ts";
import type { AgentOptions } from "./agent.ts";
import type { McpServer } from "./schema.ts";

type Scope = Pick<AgentOptions, "env">;

/** Fills in `${BENCHGATE_SOURCE}`, and `${NAME}` from the treatment's env and secrets. `where` is the suite's key. */
export function expand(text: string, { env }: Scope, where: string): string {
  return text.replaceAll(/\$\{(\w+)\}|\$(BENCHGATE_SOURCE)\b/g, (_, braced?: string, bare?: string) => {
    const name = braced ?? bare ?? "";
    const value = Object.hasOwn(env, name) ? env[name] : undefined;
    if (value !== undefined) return value;
    throw new InputError(`${where} uses \${${name}}, which is not set. Add ${name} to the treatment's secrets or env.`);
  });
}

export function expandValues(values: Record<string, string>, scope: Scope, where: string): Record<string, string> {
  return mapValues(values, (text) => expand(text, scope, where));
}

/** A stdio server gets the treatment's env in writing, because the CLIs differ in what they let it inherit. */
export function expandServers(options: Scope & Pick<AgentOptions, "mcp">): Record<string, McpServer> {
  return mapValues(options.mcp, (server, name): McpServer => {
    const where = `mcp.${name}`;
    const fill = (text: string): string => expand(text, options, where);
    if ("url" in server) return { url: fill(server.url), headers: expandValues(server.headers, options, where) };
    const env = { ...options.env, ...expandValues(server.env, options, where) };
    return { command: fill(server.command), args: server.args.map(fill), env };
  });
}
