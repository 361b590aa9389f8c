import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "rolldown";
import type { TestContext } from "vitest";
import { ADAPTERS } from "../../src/agents/cli/adapters.ts";
import { DEFAULT_AGENTS } from "../../src/agents/defaults.ts";
import type { McpServer } from "../../src/agents/schema.ts";
import { TEST_CACHE_HOME } from "./agent-versions.ts";
import { CLI, ROOT } from "./cli.ts";
import { type Files, folder, writeFiles } from "./folders.ts";
import { MODEL_URL, type Play } from "./model/script.ts";
import type { Asked } from "./model/server.ts";
import { inNamespace, needNamespace } from "./namespace.ts";
import { missing, needProgram } from "./needs.ts";

export type CliName = keyof typeof DEFAULT_AGENTS;

const BASE_URLS = {
  "claude-code": MODEL_URL,
  codex: `${MODEL_URL}/v1`,
  gemini: MODEL_URL,
  opencode: `${MODEL_URL}/v1`,
  copilot: MODEL_URL,
};

const BESIDE = await bundled("beside.ts");
export const MCP_SERVER = await bundled("mcp-server.ts");
export const CURRENT_MCP_SERVER = await bundled("current-mcp-server.ts");

export const DUMMY_KEY = "dummy-key-for-tests";
const KEYS = { ANTHROPIC_API_KEY: DUMMY_KEY, OPENAI_API_KEY: DUMMY_KEY, GEMINI_API_KEY: DUMMY_KEY };

/** A suite's `agent` for a real CLI and the scripted model. The test skips where the CLI is not installed. */
export function needAgent(context: TestContext, use: CliName) {
  needNamespace(context);
  if (use === "opencode") needProgram(context, "rg");
  const { version, model } = DEFAULT_AGENTS[use];
  if (!existsSync(programOf(use))) {
    missing(context, `${use} ${version} is not installed (npx tsx scripts/install-agents.ts)`);
  }
  return { use, version, model, baseUrl: BASE_URLS[use] };
}

export function programOf(use: CliName) {
  const cache = join(TEST_CACHE_HOME, "benchgate/agents", `${process.platform}-${process.arch}`);
  return join(cache, ADAPTERS[use].package, DEFAULT_AGENTS[use].version, "node_modules/.bin", ADAPTERS[use].bin);
}

/** Runs benchgate beside the scripted model, with no other network. `before` is shell text that starts more servers. */
export async function withModel(cwd: string, plays: Play[], args: string[], before = "") {
  return besideModel(cwd, plays, ["sh", "-c", `${before}\nexec "$@"`, "sh", process.execPath, CLI, ...args]);
}

interface Alone {
  /** Files in its HOME. */
  home?: Files;
  plays?: Play[];
  prompt?: string;
  /** In place of the arguments that benchgate gives it. */
  onlyArgs?: string[];
  mcp?: Record<string, McpServer>;
}

/** Starts a CLI as benchgate would, but with no probe or trial around it, to learn what the CLI itself does. */
export async function cliAlone(context: TestContext, use: CliName, given: Alone) {
  const { home: files, plays = [], prompt = "Do the job.", onlyArgs, ...settings } = given;
  const home = folder(files);
  const start = ADAPTERS[use].start({ ...needAgent(context, use), args: [], mcp: {}, env: KEYS, home, ...settings });
  writeFiles(home, start.files);
  const command = ["sh", "-c", 'printf %s "$0" | "$@"', prompt, programOf(use), ...(onlyArgs ?? start.args)];
  // OpenCode would look for a plugin on npm.
  return {
    home,
    ...(await besideModel(folder(), plays, command, { ...start.env, HOME: home, npm_config_offline: "true" })),
  };
}

export async function besideModel(cwd: string, plays: Play[], command: string[], env = {}) {
  const dir = folder({ "plays.json": JSON.stringify(plays), "beside.mjs": BESIDE });
  const result = await inNamespace([process.execPath, join(dir, "beside.mjs"), dir, ...command], {
    cwd,
    env: { XDG_CACHE_HOME: TEST_CACHE_HOME, DOCS_TOKEN: "docs-token", ...KEYS, ...env },
  });
  const asked: Asked[] = JSON.parse(readFileSync(join(dir, "asked.json"), "utf8"));
  return { exitCode: result.exitCode, stdout: result.stdout, stderr: result.stderr, asked };
}

/** A program of test/support/model as one file, which runs on any Node and inside the sandbox. */
async function bundled(name: string) {
  const { output } = await build({ input: join(ROOT, "test/support/model", name), platform: "node", write: false });
  return output[0].code;
}
