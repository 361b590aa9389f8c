import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { execa } from "execa";
import { build } from "rolldown";
import { DEFAULT_AGENTS } from "../../src/agents/defaults.ts";
import type { Result } from "../../src/report/scorecard/result.ts";
import type { TrialRecord } from "../../src/results/model.ts";
import { TEST_CACHE_HOME } from "../../test/support/agent-versions.ts";
import type { Files } from "../../test/support/folders.ts";
import { commitIn, gitIn } from "../../test/support/git.ts";

export const AGENTS = ["claude-code", "codex", "gemini", "opencode", "copilot", "anthropic-sdk"] as const;
export type AgentName = (typeof AGENTS)[number];

const ROOT = resolve(import.meta.dirname, "../..");
const KEYS = { ANTHROPIC_API_KEY: "dummy-key", OPENAI_API_KEY: "dummy-key", GEMINI_API_KEY: "dummy-key" };

/** A treatment for this agent and the scripted model at `url`, and the files that it needs. */
export async function treatmentOf(use: AgentName, url: string): Promise<{ treatment: object; files: Files }> {
  if (use !== "anthropic-sdk") {
    const baseUrl = use === "codex" || use === "opencode" ? `${url}/v1` : url;
    return {
      treatment: { agent: { use, ...DEFAULT_AGENTS[use], baseUrl }, env: { npm_config_offline: "true" } },
      files: {},
    };
  }
  const input = join(ROOT, "test/support/model/sdk-agent.ts");
  const { output } = await build({
    input,
    platform: "node",
    write: false,
    logLevel: "silent",
    output: { codeSplitting: false },
  });
  const agent = { command: 'node "$BENCHGATE_SOURCE/agent.mjs" anthropic', provider: "anthropic", baseUrl: url };
  return { treatment: { agent }, files: { "agent.mjs": output[0].code } };
}

/** A repository with one commit, and a cache of its own that has the installed CLIs. */
export async function projectIn(parent: string, files: Files) {
  const home = mkdtempSync(join(parent, "project-"));
  const [dir, cache, dist] = [join(home, "repository"), join(home, "cache"), join(parent, "dist")];
  if (!existsSync(dist)) cpSync(join(ROOT, "dist"), dist, { recursive: true });
  cpSync(join(ROOT, "package.json"), join(parent, "package.json"));
  for (const each of [dir, cache]) mkdirSync(each);
  await execa("ln", ["-s", join(TEST_CACHE_HOME, "benchgate/agents"), join(cache, "agents")]);
  gitIn(dir)("init", "-q", "-b", "main");
  commitIn(dir, files);

  async function run(args: string[], { cwd = dir, env = {}, keys = true, concurrency = 2 } = {}): Promise<Result> {
    const command = [join(dist, "cli.js"), ...args, "--cache", cache, "--concurrency", String(concurrency)];
    const { exitCode, stderr } = await execa(process.execPath, command, {
      cwd,
      env: { ...env, ...(keys && KEYS) },
      reject: false,
    });
    if (exitCode === undefined || exitCode > 2) throw new Error(stderr);
    return JSON.parse(readFileSync(join(cwd, ".benchgate/out/result.json"), "utf8")) as Result;
  }
  /** The live trials of the last run. */
  function trials(): TrialRecord[] {
    const lines = readFileSync(join(dir, ".benchgate/out/trials.jsonl"), "utf8").split("\n").filter(Boolean);
    return lines.map((line) => JSON.parse(line) as TrialRecord).filter((entry) => "outcome" in entry);
  }
  return { home, dir, cache, run, trials };
}
