import { DEFAULT_AGENTS } from "../../agents/defaults.ts";
import { checkAgent, defaultSecrets } from "../../agents/index.ts";
import { CLI_NAMES, type CliName, type AgentSpec, agentSchema } from "../../agents/schema.ts";
import { InputError } from "../../lib/input/errors.ts";
import { suggest } from "../../lib/input/names.ts";

/** Appears in the workflow until the user names the repository that they take the Action from. */
export const NO_ACTION = "OWNER/benchgate@v1";

export interface InitQuestion {
  text: string;
  /** What an empty reply means. */
  usual?: string;
  /** What is wrong with a reply, if anything. */
  problem: (reply: string) => string | undefined;
}

export interface InitFlags {
  name?: string;
  agent?: string;
  model?: string;
  baseUrl?: string;
  command?: string;
  action?: string;
}

export interface Choices {
  name: string;
  agent: AgentSpec;
  action: string;
}

/** Each choice comes from its flag, else from the person at the terminal, else from what is usual. */
export async function choose(
  flags: InitFlags,
  usualName: string,
  env: NodeJS.ProcessEnv,
  ask?: (question: InitQuestion) => Promise<string>,
): Promise<Choices> {
  const resolve: Resolve = async (key, question) => {
    const value = flags[key] ?? (await ask?.(question)) ?? question.usual ?? "";
    const problem = question.problem(value);
    if (problem) throw new InputError(`--${key}: ${problem}`);
    return value;
  };

  const name = await resolve("name", {
    text: "Name of the suite",
    usual: usualName,
    problem: expecting(/^[\p{L}\p{N}][\p{L}\p{N}._-]{0,99}$/u, "letters, digits, dots and dashes"),
  });
  const kinds = [...CLI_NAMES, "command"];
  const kind =
    flags.command !== undefined
      ? "command"
      : await resolve("agent", {
          text: `Agent (${kinds.join(", ")})`,
          usual: CLI_NAMES.find((use) => hasKey(use, env)) ?? "claude-code",
          problem: (reply) => (kinds.includes(reply) ? undefined : `No agent "${reply}". ${suggest(reply, kinds)}`),
        });
  const use = CLI_NAMES.find((each) => each === kind);
  const agent = await (use ? cliAgent(use, flags.baseUrl, resolve) : commandAgent(resolve));
  const action = await resolve("action", {
    text: "Where the Action is published",
    usual: NO_ACTION,
    problem: expecting(
      /^([\w.-]+\/[\w./-]+@[\w./-]+|\.\/[\w./-]*)$/,
      "owner/name@ref, or a folder that starts with ./",
    ),
  });
  return { name, agent, action };
}

type Resolve = (flag: keyof InitFlags, question: InitQuestion) => Promise<string>;

async function cliAgent(use: CliName, baseUrl: string | undefined, resolve: Resolve): Promise<AgentSpec> {
  const problem = (model: string): string | undefined => {
    const { data: agent } = agentSchema.safeParse({ use, model });
    return agent ? checkAgent({ agent, skills: [], mcp: {} })[0] : "Expected a model's name.";
  };
  const model = await resolve("model", { text: "Model", usual: DEFAULT_AGENTS[use].model, problem });
  const { data: agent } = agentSchema.safeParse({ use, model, version: DEFAULT_AGENTS[use].version, baseUrl });
  if (!agent) throw new InputError("--base-url: Expected an address that starts with http:// or https://.");
  return agent;
}

async function commandAgent(resolve: Resolve): Promise<AgentSpec> {
  const text = "Shell command that reads the prompt and prints the answer";
  const problem = expecting(/\S/, "the shell command that runs your agent");
  return { command: await resolve("command", { text, problem }) };
}

function expecting(pattern: RegExp, what: string): InitQuestion["problem"] {
  return (reply) => (pattern.test(reply) ? undefined : `Expected ${what}.`);
}

function hasKey(use: CliName, env: NodeJS.ProcessEnv): boolean {
  return defaultSecrets({ use, model: DEFAULT_AGENTS[use].model, args: [] }).some((name) => env[name]);
}
