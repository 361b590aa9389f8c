import type { McpServer } from "../../agents/schema.ts";
import { mapValues } from "../../lib/collections.ts";

const SECRET_NAME = /key|token|secret|passw|pwd|auth|credential|cookie|(^|[_-])(pat|pass|sig)$/i;
const KNOWN_TOKEN = /\b(?:sk-|sk_live_|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|AIza)[\w-]{16,}/g;

/** A key or a password that is written out in a configuration file must not be copied into the suite. */
export function withoutSecrets(server: string, spec: McpServer): McpServer {
  if ("url" in spec) {
    const headers = mapValues(spec.headers, (value, key) => settingOf(`${server}_${key}`, key, value));
    return { url: textOf(server, spec.url), headers };
  }
  const args = spec.args.map((arg, index) => {
    const flag = /^--([\w-]+)$/.exec(spec.args[index - 1] ?? "")?.[1];
    return flag === undefined || arg.startsWith("-") ? textOf(server, arg) : settingOf(`${server}_${flag}`, flag, arg);
  });
  return { command: spec.command, args, env: mapValues(spec.env, (value, key) => settingOf(key, key, value)) };
}

/** The variables that these settings take from the job. */
export function secretsIn(settings: unknown): string[] {
  const names = JSON.stringify(settings).match(/(?<=\$\{)\w+(?=\})/g) ?? [];
  return [...new Set(names)].filter((name) => !/^(BENCHGATE_SOURCE|CLAUDE_(PLUGIN|PROJECT)_\w+|HOME|PATH)$/.test(name));
}

export function variableFor(name: string): string {
  const variable = name.toUpperCase().replaceAll(/\W/g, "_");
  return `\${${variable.replace(/^(?=\d|INPUT_|ACTIONS_)/, "MCP_")}}`;
}

function settingOf(variable: string, key: string, value: string): string {
  if (!SECRET_NAME.test(key) || value.includes("${") || /^(true|false|)$/.test(value)) return textOf(variable, value);
  return (/^(Bearer|Basic) /.exec(value)?.[0] ?? "") + variableFor(variable);
}

/** Finds them inside an address, a connection string, a flag or a header. */
function textOf(owner: string, text: string): string {
  const hidden = (value: string, name: string): string =>
    value.includes("${") ? value : variableFor(`${owner}_${name}`);
  return text
    .replaceAll(/(?<=:\/\/[^\s/:]*:)[^\s/]+(?=@)/g, (password) => hidden(password, "password"))
    .replaceAll(/(?<=https?:\/\/)[^\s/:@]+(?=@)/g, (token) => hidden(token, "token"))
    .replaceAll(
      /(?<![\w-])-*(\w[\w-]*)("?(?:=|: ?(?!\/\/))"?(?:Bearer |Basic )?)([^\s&;",]+)/g,
      (whole, key: string, _, value: string) =>
        SECRET_NAME.test(key)
          ? whole.slice(0, -value.length) + hidden(value, key)
          : whole.slice(0, -value.length) + textOf(owner, value),
    )
    .replaceAll(KNOWN_TOKEN, (token) => hidden(token, "token"));
}
