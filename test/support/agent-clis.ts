import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "rolldown";
import type { TestContext } from "vitest";
import { ADAPTERS } from "../../src/agents/cli/adapters.ts";
import { DEFAULT_AGENTS } from "../../src/agents/defaults.ts";
import { TEST_CACHE_HOME } from "./agent-versions.ts";
import { CLI, ROOT } from "./cli.ts";
import { folder } from "./folders.ts";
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
};

const BESIDE = await bundled("beside.ts");
export const MCP_SERVER = await bundled("mcp-server.ts");

export const DUMMY_KEY = "dummy-key-for-tests";

/** A suite's `agent` for a real CLI and the scripted model. The test skips where the CLI is not installed. */
export function needAgent(context: TestContext, use: CliName) {
  needNamespace(context);
  if (use === "opencode") needProgram(context, "rg");
  const { version, model } = DEFAULT_AGENTS[use];
  const cache = join(TEST_CACHE_HOME, "benchgate/agents", `${process.platform}-${process.arch}`);
  if (!existsSync(join(cache, ADAPTERS[use].package, version))) {
    missing(context, `${use} ${version} is not installed (npx tsx scripts/install-agents.ts)`);
  }
  return { use, version, model, baseUrl: BASE_URLS[use] };
}

/** Runs benchgate beside the scripted model, with no other network. `before` is shell text that starts more servers. */
export async function withModel(cwd: string, plays: Play[], args: string[], before = "") {
  const dir = folder({ "plays.json": JSON.stringify(plays), "beside.mjs": BESIDE });
  const command = ["sh", "-c", `${before}\nexec "$@"`, "sh", process.execPath, CLI, ...args];
  const keys = { ANTHROPIC_API_KEY: DUMMY_KEY, OPENAI_API_KEY: DUMMY_KEY, GEMINI_API_KEY: DUMMY_KEY };
  const result = await inNamespace([process.execPath, join(dir, "beside.mjs"), dir, ...command], {
    cwd,
    env: { XDG_CACHE_HOME: TEST_CACHE_HOME, DOCS_TOKEN: "docs-token", ...keys },
  });
  const asked: Asked[] = JSON.parse(readFileSync(join(dir, "asked.json"), "utf8"));
  return { exitCode: result.exitCode, stdout: result.stdout, stderr: result.stderr, asked };
}

/** A program of test/support/model as one file, which runs on any Node and inside the sandbox. */
async function bundled(name: string) {
  const { output } = await build({ input: join(ROOT, "test/support/model", name), platform: "node", write: false });
  return output[0].code;
}
